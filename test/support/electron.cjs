// Preload this to make Node look as it does inside desktop VS Code, which is Electron.
Object.defineProperty(process.versions, 'electron', { value: '39.0.0', enumerable: true });
