/** An expected failure. Its message names the cause and the remedy, and is shown without a stack. */
export class GateError extends Error {
  constructor(
    message: string,
    /** The repository file at fault, so that an editor can mark it. Both numbers are 1-based. */
    readonly place?: { path: string; line?: number; column?: number },
  ) {
    super(message);
  }
}

/** The caller no longer wants the result. */
export class Cancelled extends Error {
  constructor() {
    super('Cancelled.');
  }
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export const errorCode = (error: unknown): string | undefined =>
  (error as NodeJS.ErrnoException | undefined)?.code;
