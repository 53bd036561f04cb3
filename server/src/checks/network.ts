import type { FeedbackRecord } from '../evidence/feedback-log';
import type { Fact } from '../findings/finding';
import { type Comparison, preloadFiles } from '../git/change';
import { isCode } from '../support/file-kinds';
import { commentTest } from '../languages/comment-test';

const URL_HOST =
  /\b(?:https?|wss?|ftps?|ssh|git):\/\/(?:[^\s/@'"`\\]*@)?([\p{L}\d][\p{L}\d._-]*|\[[\da-f:]+\])(?![\p{L}\d._-]*\$\{)/giu;
// These name XML vocabularies; nothing connects to them.
const NAMESPACE = /^https?:\/\/www\.w3\.org\/(1999|2000|2001|XML)\//;

const hostIn = (match: RegExpExecArray): string => match[1]!.toLowerCase().replace(/\.$/, '');

/** Reads text for URLs. It is no sandbox. */
export async function hostsInLines(
  change: Comparison,
  isAllowed: (host: string) => boolean,
): Promise<Fact[]> {
  const facts: Fact[] = [];
  const files = change.files.filter(({ path }) => isCode(path));
  preloadFiles(change, files);
  for (const file of files) {
    const { path } = file;
    const text = change.target.read(path) ?? '';
    const matches = [...text.matchAll(URL_HOST)].filter(
      (match) =>
        !isAllowed(hostIn(match)) && !NAMESPACE.test(text.slice(match.index, match.index + 40)),
    );
    if (matches.length === 0) continue;
    const changed = new Set(file.changedLines());
    const isInComment = await commentTest(change.target, path);
    let [line, lineStart] = [1, 0];
    for (const match of matches) {
      for (let next; (next = text.indexOf('\n', lineStart)) >= 0 && next < match.index; line++)
        lineStart = next + 1;
      if (!changed.has(line) || isInComment(match.index)) continue;
      const column = match.index - lineStart + 1;
      const detail = `This line names ${hostIn(match)}, which is outside \`network_egress\`.`;
      facts.push({
        code: 'network.unallowed_host',
        detail,
        identity: hostIn(match),
        path,
        line,
        column,
        end_column: column + match[0].length,
      });
    }
  }
  return facts;
}

export function hostsInCommands(
  records: FeedbackRecord[],
  isAllowed: (host: string) => boolean,
): Fact[] {
  const facts: Fact[] = [];
  for (const command of new Set(records.map((record) => record.command)))
    for (const host of new Set([...command.matchAll(URL_HOST)].map(hostIn)))
      if (!isAllowed(host))
        facts.push({
          code: 'network.unallowed_host',
          detail: `The recorded command \`${command}\` names ${host}, which is outside \`network_egress\`.`,
          identity: `${host} ${command}`,
        });
  return facts;
}
