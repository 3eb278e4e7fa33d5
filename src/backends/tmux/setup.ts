// What the user's tmux reads when it starts, and what the running server has made of it.
import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { within } from '../../system/deferred.js';
import { isSamePlace, realPath } from '../../system/paths.js';
import { findProgram, type Environment } from '../../system/programs.js';
import { runTmux, socketOf, TmuxError } from './server.js';

interface ConfigFile {
  path: string;
  text: string;
}

/** A line of configuration, and the file that it is in. */
interface ConfigLine {
  path: string;
  line: string;
}

export interface Setup {
  /** Where lines belong: the user's own file that tmux reads last. It may not exist yet. */
  target: ConfigFile;
  /** The target is the local file of Oh my tmux!, whose theme is applied after it. */
  themed: boolean;
  /** All that tmux reads at its start, in order, as far as `source-file` can be followed. */
  lines: ConfigLine[];
  /** Files in the usual places that it does not read. */
  unread: ConfigFile[];
  /** The global options of the running server, as `show-options` prints them. */
  options?: string;
}

const SYSTEM_FILE = /\/etc\/tmux\.conf$/;
const SOURCE = /^\s*source(?:-file)?\s+(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|(\S+))/;
/** Advice is still given when the server is frozen. */
const ASK_MS = 5000;

export async function readSetup(env: Environment): Promise<Setup> {
  const home = env.HOME ?? process.getBuiltinModule('node:os').homedir();
  const directories = [env.XDG_CONFIG_HOME || [], join(home, '.config')].flat();
  const usual = [...new Set([join(home, '.tmux.conf'), ...directories.map((each) => join(each, 'tmux/tmux.conf'))])];
  const { files = [], options } = (await within(ASK_MS, askServer(env))) ?? {};

  const existing = (paths: string[]): ConfigFile[] => paths.flatMap((path) => readConfig(path) ?? []);
  // tmux does not say what a relative name was relative to.
  const named = files
    .filter((file) => file && file !== '/dev/null' && !SYSTEM_FILE.test(file))
    .flatMap((file) => existing([resolve(file), resolve(home, file)])[0] ?? []);
  const read = wasGivenFiles(named, existing(usual), socketOf(env)) ? named : existing(usual);
  const last = read.at(-1) ?? { path: join(home, '.tmux.conf'), text: '' };
  const local = last.text.includes('_apply_configuration') ? readConfig(`${last.path}.local`) : undefined;
  const seen = new Set<string>();
  const lines = [...read, ...(local ? [local] : [])].flatMap((file) => linesOf(file, { ...env, HOME: home }, seen));
  const unread = existing(usual).filter(({ path }) => !seen.has(realPath(path)));
  return { target: local ?? last, themed: local !== undefined, lines, unread, options };
}

/** Whether the server was started with -f. If not, it would now read any usual file, though that is new since. */
function wasGivenFiles(named: ConfigFile[], usual: ConfigFile[], socket: string): boolean {
  const missingFrom = (files: ConfigFile[]) => (file: ConfigFile) =>
    !files.some(({ path }) => isSamePlace(path, file.path));
  const wasThere = ({ path }: ConfigFile): boolean => statSync(path).birthtimeMs <= statSync(socket).mtimeMs;
  return named.length > 0 && (named.some(missingFrom(usual)) || usual.filter(missingFrom(named)).some(wasThere));
}

async function askServer(env: Environment): Promise<{ files: string[]; options: string } | undefined> {
  const program = findProgram('tmux', env);
  if (!program) return undefined;
  const commands = [
    ['display-message', '-p', 'files #{config_files}'],
    ['show-options', '-g'],
  ];
  try {
    const [files = '', ...options] = (await runTmux({ program, socket: socketOf(env) }, commands)).split('\n');
    return { files: files.slice('files '.length).split(/,(?=\/)/), options: options.join('\n') };
  } catch (error) {
    if (error instanceof TmuxError) return undefined;
    throw error;
  }
}

function linesOf({ path, text }: ConfigFile, env: Environment, seen: Set<string>): ConfigLine[] {
  if (seen.has(realPath(path))) return [];
  seen.add(realPath(path));
  return text.split('\n').flatMap((line) => {
    const name = SOURCE.exec(line)?.slice(1).find(Boolean);
    const expanded = name
      ?.replace(/^~/, '$HOME')
      .replace(/\$\{?(\w+)\}?/g, (_, variable: string) => env[variable] ?? '');
    const sourced = expanded && isAbsolute(expanded) ? readConfig(expanded) : undefined;
    return sourced ? linesOf(sourced, env, seen) : { path, line };
  });
}

function readConfig(path: string): ConfigFile | undefined {
  try {
    return { path, text: readFileSync(path, 'utf8') };
  } catch {
    // tmux cannot read it either.
    return undefined;
  }
}
