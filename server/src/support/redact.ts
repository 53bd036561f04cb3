const REDACTED = '[redacted]';

const SECRET_NAME = String.raw`(?:passw(?:or)?d|passphrase|api[_-]?key|secret(?:[_-]?(?:access[_-]?)?key)?|token)`;
const VALUE = String.raw`(?:\\*"[^"\n]*"|'[^'\n]*'|[^\s&]+)`;

// The first group, where there is one, is kept.
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^]*?(?:-----END [A-Z ]*-----|$)/g,
  /(\bBearer[ \t]+|\bAuthorization["']?:[ \t]*["']?(?:Basic|Token)[ \t]+)[\w.~+/=-]+/gi,
  new RegExp(String.raw`(${SECRET_NAME}\\*["']?[ \t]*=[ \t]*)${VALUE}`, 'gi'),
  // After a colon a bare "token" is more often a parser's complaint than a secret.
  new RegExp(String.raw`((?<!\s(?=token:))${SECRET_NAME}\\*["']?:[ \t]*)${VALUE}`, 'gi'),
  new RegExp(String.raw`(--[\w-]{0,30}${SECRET_NAME}[ \t]+)(?!-)${VALUE}`, 'gi'),
  /(:\/\/[^\s/:@]{1,200}:)[^\s/@]{1,500}(?=@)/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}/g,
  /()\b(?:xox[a-z]|xapp)-[\w-]{8,}/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?=[A-Za-z0-9]{36}))[\w-]{16,}/g,
];

const ORDINARY =
  /^([\d.,:-]+|[a-z]{0,12}|[A-Z]{0,12}|[\w/]+\/[A-Z][a-z_]+|(\w+:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?[\w/]*)$/;
const NAMES_A_SECRET = /pass|pwd|secret|key|token|auth|credential/i;
const SHORTEST = 6;

/** Longest first, so that a password within a URL does not spare the rest of it. */
let knownValues: string[] = [];

/** From now on `redact` also hides these settings' values, unless they are short or ordinary. */
export function learnSecrets(settings: Record<string, string>): void {
  const values = Object.entries(settings).flatMap(([name, value]) => {
    const password = /:\/\/[^\s/:@]*:([^\s/@]+)@/.exec(value)?.[1] ?? '';
    const parts = [password, ...value.split('\n').map((line) => line.trim())];
    return NAMES_A_SECRET.test(name)
      ? parts.filter((part) => part.length >= SHORTEST && !/^(dis|en)abled$|^\d{0,7}$/.test(part))
      : parts.filter((part) => part.length >= SHORTEST + 2 && !ORDINARY.test(part));
  });
  const spellings = values.flatMap((value) => [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value),
  ]);
  knownValues = [...new Set([...knownValues, ...spellings])].sort((a, b) => b.length - a.length);
}

/** Runners shorten a long value with an ellipsis, which leaves its start or its end on show. */
function withoutValue(text: string, value: string): string {
  const pieces = text.replaceAll(value, REDACTED).split(/(…|\.\.\.)/);
  const [start, end] = [value.slice(0, SHORTEST), value.slice(-SHORTEST)];
  return pieces
    .map((piece, at) => {
      const from = at < pieces.length - 1 ? piece.lastIndexOf(start) : -1;
      if (from >= 0 && value.startsWith(piece.slice(from))) piece = piece.slice(0, from) + REDACTED;
      const to = at > 0 && piece.includes(end) ? piece.indexOf(end) + SHORTEST : 0;
      return to > 0 && value.endsWith(piece.slice(0, to)) ? REDACTED + piece.slice(to) : piece;
    })
    .join('');
}

export const redact = (text: string): string =>
  SECRETS.reduce(
    (rest, secret) => rest.replace(secret, `$1${REDACTED}`),
    knownValues.reduce(withoutValue, text),
  );
