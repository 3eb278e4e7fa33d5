import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codeOf, NexusError } from '../protocol/errors.js';

// A socket path of over about 100 bytes is silently cut short, and the names in the directory take up to 32.
const LONGEST_SOCKET_DIRECTORY = 68;

export function defaultHome(env: NodeJS.ProcessEnv = process.env): string {
  const userHome = (): string => env.HOME ?? process.getBuiltinModule('node:os').homedir();
  return resolve((env.NEXUS_HOME || '~/.nexus').replace(/^~(?=$|\/)/, userHome));
}

export function makePrivateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Where each thing lives under NEXUS_HOME. */
export const paths = {
  agents: (home: string): string => join(home, 'agents'),
  agent: (home: string, sessionId: string): string => join(home, 'agents', sessionId),
  /** What its terminal showed as it went to sleep. */
  lastScreen: (home: string, sessionId: string): string => join(home, 'agents', sessionId, 'screen'),
  budgets: (home: string): string => join(home, 'budgets.json'),
  journal: (home: string): string => join(home, 'journal'),
  machines: (home: string): string => join(home, 'machines'),
  manifests: (home: string): string => join(home, 'harnesses'),
  adapters: (home: string): string => join(home, 'adapters'),
  /** What `harness add` has downloaded. */
  programs: (home: string): string => join(home, 'programs'),
  worktrees: (home: string): string => join(home, 'worktrees'),
  keptWorktrees: (home: string): string => join(home, 'worktrees.json'),
  /** What the turns used whose records have gone. */
  keptUsage: (home: string): string => join(home, 'usage.jsonl'),
  /** The scratch worktrees in which work is merged and checked. */
  landing: (home: string): string => join(home, 'landing'),
  taskFile: (home: string): string => join(home, 'tasks', 'tasks.jsonl'),
  /** The records of a task's agents that have gone. */
  taskRecords: (home: string, id: string): string => join(home, 'tasks', id),
  /** The authors that other machines have put here, and the repositories that are kept for them. */
  postings: (home: string): string => join(home, 'postings'),
  repositories: (home: string): string => join(home, 'repositories'),
  /** What is on its way to or from another machine. */
  transfers: (home: string): string => join(home, 'transfers'),
  builds: (home: string): string => join(home, 'builds'),
  damaged: (home: string): string => join(home, 'damaged'),
  settings: (home: string): string => join(home, 'config.toml'),
  launchCount: (home: string): string => join(home, 'launches.json'),
  /** Which process the latest daemon is, for when it cannot say so itself. */
  daemonProcess: (home: string): string => join(home, 'run', 'daemon.pid'),
  /** Which process serves the web page, and on which port. */
  webServer: (home: string): string => join(home, 'run', 'web.json'),
  devices: (home: string): string => join(home, 'devices.json'),
  readMail: (home: string): string => join(home, 'read.json'),
  daemonLog: (home: string): string => join(home, 'logs', 'daemon.log'),
};

/** The directory of all sockets, by a path short enough to bind: its own, or a link to it in /tmp. */
export function socketDirectory(home: string): string {
  const directory = join(home, 'run');
  if (Buffer.byteLength(directory) <= LONGEST_SOCKET_DIRECTORY) return directory;
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256').update(directory).digest('hex');
  const link = join(ownTemporaryDirectory(), hash.slice(0, 16));
  try {
    symlinkSync(directory, link);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  return link;
}

/** A socket of one runtime. `purpose` takes up to 12 characters. */
export function runtimeSocket(home: string, runtimeId: string, purpose: string): string {
  return join(socketDirectory(home), `${runtimeId}.${purpose}`);
}

function ownTemporaryDirectory(): string {
  const uid = process.getuid?.();
  const directory = makePrivateDirectory(`/tmp/nexus-${uid}`);
  const stats = lstatSync(directory);
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0) return directory;
  throw new NexusError('not_possible', `${directory} is not private to you. Remove it, or use a shorter NEXUS_HOME.`);
}
