declare module '*.d.ts?raw' {
  const text: string;
  export default text;
}
