// OpenRefine leaves a # or ? of an id as it is, and the browser then sends only what stands before it.
const id = location.href.slice(`${location.origin}/entities/`.length);
if (/[#?]/.test(id)) location.replace(`/entities/${encodeURIComponent(decodeURI(id))}`);
