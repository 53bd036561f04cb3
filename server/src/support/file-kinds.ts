const SCRIPT = /\.[cm]?[jt]s$|\.[jt]sx$/;
const DECLARATION = /\.d\.([^./]+\.)?[cm]?ts$/;
const TEST_FOLDER = /(^|\/)(__tests__|__mocks__|tests?)\//;
const TEST_NAME = new RegExp(
  [
    /\.(test|spec)(-d)?\.[^/]+$/,
    /_test\.(go|py|rb)$|_spec\.rb$/,
    /(^|\/)(test_[^/]*|conftest|tests)\.py$/,
    /[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|php|swift)$/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
);
const FIXTURE_FOLDER = /(^|\/)(__)?(fixtures?|testdata|snapshots__)(__)?\//;

/** JavaScript or TypeScript, declaration files included. */
export const isScript = (path: string): boolean => SCRIPT.test(path);
export const isDeclaration = (path: string): boolean => DECLARATION.test(path);
export const isTest = (path: string): boolean => TEST_NAME.test(path) || TEST_FOLDER.test(path);
export const isFixture = (path: string): boolean => FIXTURE_FOLDER.test(path);
export const isVendored = (path: string): boolean => /(^|\/)node_modules\//.test(path);
export const isManifest = (path: string): boolean => /(^|\/)package\.json$/.test(path);
