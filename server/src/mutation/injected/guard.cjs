// Keeps the code of a mutation run from changing anything outside the copy and a temporary folder.
// It works within Node, on every system, and names what it refuses. See sandbox/confinement.ts too.
const dgram = require('node:dgram');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { emit, isInside, request } = require('./events.cjs');
const observer = require('./observer.cjs');

const { intercept } = observer;
// Taken now, since a test may replace them.
const { existsSync, readlinkSync, writeFileSync } = fs;
const realPath = fs.realpathSync.native;
const cwd = process.cwd.bind(process);
const MARK = path.join(__dirname, 'a-mutant-is-on');

exports.folder = __dirname;
/** How often something was, or was to be, written, started or reached. */
exports.effects = 0;
/** While it is true, all of that is refused. */
exports.isFrozen = false;
exports.noteMutant = () => writeFileSync(MARK, '');

/** The error to fail with, if it is refused. */
function judge(deed, isAllowed) {
  exports.effects++;
  if (isAllowed && !exports.isFrozen) return undefined;
  if (!exports.isFrozen) emit({ refused: deed });
  return Object.assign(new Error(`Gatepost does not let a mutant's tests ${deed}.`), {
    code: 'EACCES',
  });
}

/** Where a path really leads, though its end need not exist. */
function locate(file, followsLast, depth = 0) {
  const parent = path.dirname(file);
  if (parent === file) return file;
  const place = path.join(locate(parent, true, depth), path.basename(file));
  if (!followsLast || depth > 40) return place;
  try {
    return realPath(place);
  } catch {
    try {
      const target = readlinkSync(place);
      return locate(
        path.isAbsolute(target) ? target : path.dirname(place) + path.sep + target,
        true,
        depth + 1,
      );
    } catch {
      return place;
    }
  }
}

const DEVICE = /^(\/dev\/(null|stdout|stderr|tty|fd\/\d+)|(\\\\\.\\)?nul)$/i;
const isOwn = (place) =>
  [request.root, request.temporary].some((folder) => isInside(folder, place));

function judgeWrite(name, given, followsLast) {
  const file =
    given?.protocol === 'file:'
      ? fileURLToPath(given)
      : given instanceof Uint8Array
        ? Buffer.from(given).toString()
        : given;
  // A descriptor or a handle was judged when it was opened.
  if (typeof file !== 'string' || DEVICE.test(file) || path.dirname(file) === __dirname)
    return undefined;
  // Not normalized: `link/..` is the folder above the link's target.
  const absolute =
    path.isAbsolute(file) || process.platform === 'win32' ? file : cwd() + path.sep + file;
  const place = locate(
    process.platform === 'win32' ? path.resolve(file) : absolute,
    followsLast || /[\\/]\.?$/.test(file),
  );
  const changesNothing =
    name === 'mkdir'
      ? existsSync(place)
      : /^(rm|rmdir|unlink)$/.test(name) && !fs.lstatSync(place, { throwIfNoEntry: false });
  return judge(`write to ${place}`, isOwn(place) || changesNothing);
}

// For each argument that names what changes: whether a link there is followed.
const WRITES = {
  ...Object.fromEntries(
    'appendFile writeFile truncate chmod chown utimes open'
      .split(' ')
      .map((name) => [name, [true]]),
  ),
  ...Object.fromEntries(
    'lchmod lchown lutimes mkdir mkdtemp mkdtempDisposable rm rmdir unlink'
      .split(' ')
      .map((name) => [name, [false]]),
  ),
  rename: [false, false],
  link: [true, false],
  symlink: [undefined, false],
  copyFile: [undefined, true],
  cp: [undefined, true],
};
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;
const isWriting = (flags) =>
  typeof flags === 'number'
    ? flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)
    : typeof flags === 'string' && /[wa+]/.test(flags);

for (const [name, places] of Object.entries(WRITES)) {
  const guarded = (fail) => (call, args) => {
    const error =
      (name !== 'open' || isWriting(args[1])) &&
      places
        .map((follows, at) => follows !== undefined && judgeWrite(name, args[at], follows))
        .find(Boolean);
    return error ? fail(error, args) : call();
  };
  intercept(
    fs,
    `${name}Sync`,
    guarded((error) => {
      throw error;
    }),
  );
  intercept(
    fs,
    name,
    guarded((error, args) => process.nextTick(args.at(-1), error)),
  );
  intercept(
    fs.promises,
    name,
    guarded((error) => Promise.reject(error)),
  );
}

const NODE = /(^|[\\/])node(\.exe)?"?$/i;
const PLAIN_LINE = /^"?\s*("[^"]*"|\S+)( [^;&|<>`$%\n]*)?$/;

/** Node loads this guard again. So it does behind a shell that is asked for nothing else. */
function isNode([program, ...args]) {
  const isShell =
    /(^|[\\/])((ba|da|z)?sh|cmd(\.exe)?)$/i.test(program) && /^[-/]c$/.test(args.at(-2));
  const started = isShell ? (PLAIN_LINE.exec(args.at(-1))?.[1] ?? '') : program;
  return NODE.test(started) || started.replaceAll('"', '') === process.execPath;
}

observer.beforeStart = (words, isObserved) => {
  // Runners and loaders compile through esbuild's service, which only answers.
  if (words[1]?.startsWith('--service=') && /esbuild/.test(words[0])) return undefined;
  const isGuarded = isObserved && isNode(words);
  const name = path.basename(words[1] === '-c' ? words[2].split(' ')[0] : words[0]);
  const error = judge(`start ${name}`, isGuarded || request.isSealed || !existsSync(MARK));
  if (error) throw error;
  // The system does not tell when it has refused another program something, so no failure of one counts.
  return (hasFailed) =>
    hasFailed &&
    !isGuarded &&
    request.isSealed &&
    emit({ refused: `have ${name} fail, perhaps on a write outside the copy` });
};

function judgeHost(host = 'localhost') {
  const name = /^(localhost|127(\.\d+){3}|::1?|0\.0\.0\.0|::ffff:127.*|)$/i.test(host)
    ? 'localhost'
    : host.toLowerCase();
  if (!request.hosts && !exports.isFrozen) emit({ host: name });
  return judge(`reach ${name}`, request.hosts?.includes(name) ?? true);
}

intercept(net.Socket.prototype, 'connect', (call, args, socket) => {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const isPath = typeof first === 'string' && Number.isNaN(Number(first));
  const { host, path: pipe } =
    typeof first === 'object'
      ? first
      : isPath
        ? { path: first }
        : { host: typeof second === 'string' ? second : undefined };
  // Runners and loaders talk to themselves through pipes.
  if (pipe && (isOwn(path.resolve(pipe)) || pipe.includes(request.temporary))) return call();
  const error = judgeHost(pipe || host || undefined);
  if (!error) return call();
  socket.connecting = true;
  process.nextTick(() => socket.destroy(error));
  return socket;
});

for (const name of ['send', 'connect'])
  intercept(dgram.Socket.prototype, name, (call, args) => {
    const error = judgeHost(args.slice(1).find((arg) => typeof arg === 'string'));
    if (error) throw error;
    return call();
  });

// Such ids stand for whole groups of processes, or all of the user's.
intercept(process, 'kill', (call, [pid, signal]) => {
  const error = Math.abs(pid) <= 1 && signal !== 0 && judge(`signal process ${pid}`, false);
  if (error) throw error;
  return call();
});
