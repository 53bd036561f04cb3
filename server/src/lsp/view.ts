import path from 'node:path';
import type { Location, Range } from 'vscode-languageserver';
import type { Place } from '../findings/finding';
import type { Buffers } from './buffers';
import { Carrier } from '../analysis/carry';
import { rangeOf } from './ranges';
import type { Analysis, SavedFile, Squiggle } from '../analysis/analysis';
import { adviceFor } from '../analysis/summary';
import { pastUri } from '../protocol';
import type { Uris } from './uris';

/** One file of an analysis, as the editor shows it now. */
export interface FileView extends SavedFile {
  uri: string;
  /** The editor's text, or else the saved one. */
  shownText: string;
  /** Of the editor's text. Null for a file that is not open. */
  version: number | null;
  lineEnd: string;
  /** From the saved text to the editor's. */
  carrier: Carrier;
  rangeOf(place: Partial<Place>): Range;
}

/** An analysis laid over the editor's buffers. Good for one reply: the next key press dates it. */
export class View {
  private readonly files = new Map<string, FileView>();
  private readonly fromIndex = new Map<string, Carrier>();

  constructor(
    readonly root: string,
    readonly analysis: Analysis | undefined,
    private readonly uris: Uris,
    private readonly buffers: Buffers,
    /** Whether the client can open `PAST_SCHEME`. */
    private readonly opensPast: boolean,
  ) {}

  get rootUri(): string {
    return this.uris.uriOf(this.root);
  }

  get isBranch(): boolean {
    return this.analysis?.subject.base !== undefined;
  }

  uriOf(name: string): string {
    return this.uris.uriOf(path.resolve(this.root, name));
  }

  file(name: string): FileView {
    const known = this.files.get(name);
    if (known) return known;
    const file = path.resolve(this.root, name);
    const saved = this.analysis?.files.get(name);
    const document = this.buffers.ofFile(file);
    const typed = document?.getText();
    const text = typed?.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n') ?? saved?.text ?? '';
    const carrier = new Carrier(saved?.text ?? text, text);
    const lines = text ? text.split('\n') : [];
    const view: FileView = {
      squiggles: [],
      lines: { covered: [], partial: [], uncovered: [] },
      ...saved,
      uri: this.uris.uriOf(file),
      shownText: text,
      version: document?.version ?? null,
      lineEnd: /\r?\n/.exec(typed ?? '')?.[0] ?? '\n',
      carrier,
      rangeOf: (place) => rangeOf(carrier.place(place), lines),
    };
    this.files.set(name, view);
    return view;
  }

  /** Its commands then judge what this view shows. */
  advice(text: string): string {
    return adviceFor(this.analysis?.subject ?? {}, text);
  }

  /** For a place in the saved text. A file that is gone opens as it last was. */
  locate(place: Place): Location {
    const file = this.file(place.path);
    const { tree, base } = this.analysis?.staged?.report ?? {};
    const last = file.stagedText === undefined ? base : tree;
    if (this.opensPast && last && file.text === undefined && this.analysis?.files.has(place.path))
      return { uri: pastUri(file.uri, last), range: rangeOf(place) };
    return { uri: file.uri, range: file.rangeOf(place) };
  }

  /** For a place in the staged text. */
  locateStaged(place: Place): Location {
    const { stagedText, text } = this.file(place.path);
    if (stagedText === undefined || text === undefined) return this.locate(place);
    const carrier = this.fromIndex.get(place.path) ?? new Carrier(stagedText, text);
    this.fromIndex.set(place.path, carrier);
    return this.locate(carrier.place(place));
  }

  /** Those that touch the range's lines. */
  squigglesOn(name: string, { start, end }: Range): (Squiggle & { range: Range })[] {
    const file = this.file(name);
    return file.squiggles
      .map((squiggle) => ({ ...squiggle, range: file.rangeOf(squiggle.finding) }))
      .filter(({ range }) => range.start.line <= end.line && range.end.line >= start.line);
  }
}
