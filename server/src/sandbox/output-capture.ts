import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { redact } from '../support/redact';

const HEAD_CHARS = 2000;
const TAIL_CHARS = 8000;
// A longer line loses its end. Cutting out its middle could part a secret from the name before it.
const LINE_CHARS = 4000;

/** Keeps the head and tail of a stream, redacted. How the stream is chunked makes no difference. */
export class OutputCapture {
  private readonly decoder = new StringDecoder('utf8');
  private line = '';
  private isInPrivateKey = false;
  private head = '';
  private tail = '';
  private length = 0;

  constructor(private readonly onText?: (text: string) => void) {}

  write(chunk: Buffer): void {
    const lines = (this.line + this.decoder.write(chunk)).split('\n');
    this.line = (lines.pop() ?? '').slice(0, LINE_CHARS + 1);
    this.keep(lines.map((line) => this.clean(line, '\n')).join(''));
  }

  end(): string {
    this.keep(this.clean(this.line + this.decoder.end(), ''));
    const cut = this.length - this.head.length - this.tail.length;
    return cut > 0 ? `${this.head}\n[${cut} characters cut]\n${this.tail}` : this.head + this.tail;
  }

  private clean(raw: string, ending: string): string {
    const shortened = raw.length > LINE_CHARS ? `${raw.slice(0, LINE_CHARS)} [line cut]` : raw;
    const line = stripVTControlCharacters(shortened).replace(/\r$/, '');
    const wasInPrivateKey = this.isInPrivateKey;
    const marker = line.match(/-----(BEGIN|END) [A-Z ]*PRIVATE KEY/g)?.at(-1);
    if (marker) this.isInPrivateKey = marker.includes('BEGIN');
    return wasInPrivateKey ? '' : redact(line) + ending;
  }

  private keep(text: string): void {
    if (text === '') return;
    this.onText?.(text);
    const room = HEAD_CHARS - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-TAIL_CHARS);
  }
}
