/** A snapshot in memory. Objects become JSON. */
export function snapshotOf(files, root = '/repo') {
  const read = (file) =>
    typeof files[file] === 'object' ? JSON.stringify(files[file]) : files[file];
  const blobId = (file) => (file in files ? `${file} ${read(file)}` : undefined);
  return { root, list: () => Object.keys(files), blobId, read, preload() {} };
}
