// Where facts about processes come from: /proc on Linux, and `ps` elsewhere.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** NEXUS_PORTABLE forces the route that macOS takes, so that Linux can test it. */
export function hasProcfs(): boolean {
  return process.platform === 'linux' && !process.env.NEXUS_PORTABLE;
}

export function procPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** Empty for a process that has ended, or is another user's. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Empty in the same cases. */
export function procLink(pid: number, link: string): string {
  try {
    return readlinkSync(`/proc/${pid}/${link}`);
  } catch {
    return '';
  }
}

export function ps(args: string[]): string[] {
  return linesOf('ps', args);
}

export function linesOf(program: 'ps' | 'lsof', args: string[]): string[] {
  try {
    // In the C locale, both would escape a path that is not ASCII.
    const locale = { LC_CTYPE: process.platform === 'darwin' ? 'UTF-8' : 'C.UTF-8', TZ: 'UTC' };
    const env = { PATH: '/bin:/usr/bin:/usr/sbin', ...locale };
    return execFileSync(program, args, { env, encoding: 'utf8', maxBuffer: Infinity, stdio: 'pipe' }).split('\n');
  } catch (error) {
    const { status, signal, stdout } = error as { status?: number; signal?: string; stdout: string };
    // A key that is pressed in the pane signals the host's children too.
    if (signal === 'SIGINT' || signal === 'SIGQUIT') return linesOf(program, args);
    // Both exit 1 when something that was asked for is not there.
    if (status === 1) return stdout.split('\n');
    throw error;
  }
}

/** The names of the open files that `lsof` selects by these arguments. */
export function lsofNames(selection: string[]): string[] {
  const lines = linesOf('lsof', ['-w', '-n', '-P', ...selection, '-F', 'n']);
  return lines.flatMap((line) => (line.startsWith('n') ? line.slice(1) : []));
}
