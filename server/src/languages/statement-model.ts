/** The names that a function or block declares. */
export interface Scope {
  names: Set<string>;
  outer?: Scope;
}

/** A function that holds statements. */
export interface Routine {
  /** Its name, after those of the functions between it and the outermost. Empty for that one. */
  name: string;
  line: number;
}

/** A statement's own tokens, without layout, comments, types or the statements nested in it. */
export interface Statement {
  /** What sort of statement it is, such as a `return`. */
  kind: string;
  /** Its tokens, with blanks for names and texts. */
  shape: string;
  names: string[];
  /** For each name, where it is looked up. Undefined for a property, and outside every block. */
  scopes: (Scope | undefined)[];
  /** What its strings and its JSX say. */
  texts: string;
  /** The lines that hold its tokens, ascending. */
  lines: number[];
  /** The statement that it is nested in, within its function. */
  outer?: Statement;
  routine?: Routine;
}

export interface Statements {
  /** In order, by the name of the outermost function around them; '' outside every function. */
  bodies: Map<string, Statement[]>;
  /** The names that other code can refer to, once for each declaration. */
  declared: string[];
}
