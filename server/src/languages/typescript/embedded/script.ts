/** The script that stands for a file which is none: a component, or JSON. */
export interface Script {
  text: string;
  /** As a file extension. */
  language: string;
  /** Where an offset of the script is in the file. Undefined in code that the user did not write. */
  origin(offset: number): number | undefined;
  /** Why the file could not be read. */
  error?: { message: string; offset: number };
}

export interface Framework {
  scriptOf(path: string, source: string): Script;
  /** By module name: the helpers that its scripts refer to, and its own types for where it is not installed. */
  declarations: Record<string, string>;
}
