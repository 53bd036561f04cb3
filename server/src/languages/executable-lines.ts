/** The statement that a line belongs to. */
export interface Owner {
  /** Its own lines, ascending, without those of the statements nested in it. */
  lines: number[];
  /** Every tool lists such a statement, so a report that lacks it does not describe this text. */
  isAlwaysListed: boolean;
  /** Where the function around it starts. */
  functionLine?: number;
  /** Its lines that also hold the header and some of the body of a function. */
  inlineFunctions?: number[];
}

/** The lines that can execute. */
export type Executable = Map<number, Owner>;
