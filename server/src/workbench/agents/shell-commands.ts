// Not shell-quote, which knows no line ends, here-documents or `$(…)`. An agent's commit has all three.

export interface ShellCommand {
  /** Without their quotes. A substitution adds nothing to its word. */
  words: string[];
  /** The files that its output replaces. */
  overwrites: string[];
}

const REDIRECTION = /\d*(<<<|<<-?|>>|>\||[<>]&?)|&>>?/y;
const PLAIN = /[^\s;&|()<>'"`\\$]+|\$(?![('])/y;

/** Every simple command of a script, those in substitutions too. Nothing is expanded or run. */
export function commandsIn(script: string): ShellCommand[] {
  const text = script.replaceAll('\r\n', '\n');
  const commands: ShellCommand[] = [];
  const heredocEnds: string[] = [];
  let at = 0;

  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  };

  function substitution(closer?: string): string | undefined {
    const opener = take(closer === '`' ? /\$\(/y : /\$\(|`/y);
    if (opener) list(opener === '`' ? '`' : ')');
    return opener && '';
  }

  function doubleQuoted(): string {
    let content = '';
    while (at < text.length && !take(/"/y))
      content += take(/\\[$`"\\\n]/y)?.slice(1) ?? substitution() ?? text[at++];
    return content;
  }

  function word(closer?: string): string | undefined {
    const part = (): string | undefined =>
      take(PLAIN) ??
      take(/'[^']*'?|\$'(\\.|[^'\\])*'?/y)?.replace(/^\$?'|'$/g, '') ??
      take(/\\[^]?/y)?.replace(/^\\\n?/, '') ??
      (take(/"/y) ? doubleQuoted() : substitution(closer));
    let whole: string | undefined;
    for (let next = part(); next !== undefined; next = part()) whole = (whole ?? '') + next;
    return whole;
  }

  function list(closer?: string): void {
    let command: ShellCommand = { words: [], overwrites: [] };
    while (at < text.length) {
      if (take(/([^\S\n]|\\\n)+|#.*/y)) continue;
      const redirection = take(REDIRECTION);
      if (redirection) take(/[ \t]*/y);
      const next = word(closer);
      if (redirection) {
        if (/<<-?$/.test(redirection) && redirection !== '<<<') heredocEnds.push(next ?? '');
        if (/^[\d&]*>\|?$/.test(redirection)) command.overwrites.push(next ?? '');
      } else if (next !== undefined) command.words.push(next);
      else {
        const separator = text[at++];
        if (separator === closer) break;
        commands.push(command);
        command = { words: [], overwrites: [] };
        if (separator === '(') list(')');
        if (separator === '\n')
          for (const end of heredocEnds.splice(0))
            while (at < text.length && take(/[^\n]*\n?/y)?.trim() !== end);
      }
    }
    commands.push(command);
  }

  list();
  return commands.filter(({ words, overwrites }) => words.length + overwrites.length > 0);
}
