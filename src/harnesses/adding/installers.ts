// Puts one download into an empty directory. An error's message is a clause that says why that failed.
import { createHash } from 'node:crypto';
import { appendFileSync, chmodSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { DOWNLOAD_LIMITS, type Download } from '../../protocol/adding.js';
import { makePrivateDirectory } from '../../install/home.js';
import { signal as sendSignal } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { specOf, type Package } from '../../text/downloads.js';
import { unpack } from './archives.js';
import { fetchInto } from './fetching.js';
import { findOnPath, mainProgramOf } from './on-path.js';

export interface Installing {
  env: Environment;
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}

/** Resolves with the path within the directory of each of its `programs`. */
export function install(download: Download, directory: string, how: Installing): Promise<string[]> {
  if (download.kind === 'archive') return fromArchive(download, directory, how);
  return (download.kind === 'npm' ? fromNpm : fromPypi)(download, directory, how);
}

async function fromArchive(
  { url, sha256, path }: Extract<Download, { kind: 'archive' }>,
  directory: string,
  how: Installing,
): Promise<string[]> {
  const [file, root] = [join(directory, 'archive'), makePrivateDirectory(join(directory, 'files'))];
  const hash = createHash('sha256');
  const { archiveBytes: bytes, archiveMs: ms } = DOWNLOAD_LIMITS;
  writeFileSync(file, '', { mode: 0o600 });
  await fetchInto(url, { bytes, ms, signal: how.signal }, (piece) => {
    hash.update(piece);
    appendFileSync(file, piece);
  });
  const found = hash.digest('hex');
  if (sha256 && found !== sha256) throw new Error(`its sha256 is ${found}, and the registry says ${sha256}`);
  await unpack(file, root, path, how);
  rmSync(file, { force: true });
  if (!statSync(join(root, path), { throwIfNoEntry: false })?.isFile()) throw new Error(`it has no file ${path}`);
  chmodSync(join(root, path), 0o700);
  return [join('files', path)];
}

async function fromNpm(download: Package, directory: string, how: Installing): Promise<string[]> {
  writeFileSync(join(directory, 'package.json'), '{ "private": true }\n', { mode: 0o600 });
  // A package's scripts could fetch or change anything.
  const flags = ['--save-exact', '--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier'];
  const args = ['install', '--prefix', directory, '--global=false', '--loglevel=warn', ...flags, specOf(download)];
  const said = await run('npm', args, directory, how);
  const needed = /EBADENGINE +required: \{ node: '([^']+)'/.exec(said)?.[1];
  if (needed) how.onProgress?.(`Warning: npm says that it needs Node ${needed}, which the node on PATH is not.`);
  const main = mainProgramOf(join(directory, 'node_modules', download.package), download.programs);
  return pick(download, directory, 'node_modules/.bin', main);
}

async function fromPypi(download: Package, directory: string, how: Installing): Promise<string[]> {
  const bin = join(directory, 'bin');
  const own = { UV_TOOL_DIR: join(directory, 'tools'), UV_TOOL_BIN_DIR: bin, UV_PYTHON_DOWNLOADS: 'never' };
  await run('uv', ['tool', 'install', specOf(download)], directory, { ...how, env: { ...how.env, ...own } });
  const [first, second] = existsSync(bin) ? readdirSync(bin) : [];
  const byName = download.programs.find((name) => existsSync(join(bin, name)));
  return pick(download, directory, 'bin', byName ?? (second ? undefined : first));
}

/** Where there is one program its name may be a guess, so what the package itself says comes first. */
function pick({ programs }: Package, directory: string, bin: string, main: string | undefined): string[] {
  return (programs.length === 1 && main ? [main] : programs).map((name) => {
    if (!existsSync(join(directory, bin, name))) throw new Error(`it brings no program called ${name}`);
    return join(bin, name);
  });
}

/** In the new directory, so that no project's settings choose where packages come from. */
async function run(tool: string, args: string[], cwd: string, { env, signal }: Installing): Promise<string> {
  const program = findOnPath(tool, env);
  if (!program) throw new Error(`it takes ${tool} to install, which is not on PATH`);
  signal?.throwIfAborted();
  // A process group of its own lets us end its children too, which would write on into the directory.
  const child = execa(program, args, { cwd, env, extendEnv: false, stdin: 'ignore', reject: false, detached: true });
  const end = (): void => void (child.pid && sendSignal(-child.pid, 'SIGKILL'));
  signal?.addEventListener('abort', end);
  const { failed, stderr, shortMessage } = await child;
  signal?.removeEventListener('abort', end);
  if (failed) throw new Error(`${tool} failed, and said:\n${stderr.slice(-2000) || shortMessage}\n`);
  return stderr;
}
