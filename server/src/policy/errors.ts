import { GateError } from '../support/errors';

/** Everything that is wrong with one file, so that it can be mended in one go. */
export class PolicyErrors extends GateError {
  constructor(readonly all: GateError[]) {
    super(all.map(({ message }) => message).join('\n'), all[0]?.place);
  }
}

/** Collects the errors of one file. */
export class ErrorList {
  private readonly errors: GateError[] = [];

  constructor(private readonly path: string) {}

  add(line: number, problem: string, column?: number): undefined {
    const { path } = this;
    this.errors.push(new GateError(`${path}:${line}: ${problem}`, { path, line, column }));
  }

  throwIfAny(): void {
    if (this.errors.length > 0)
      throw new PolicyErrors(this.errors.toSorted((a, b) => a.place!.line! - b.place!.line!));
  }
}
