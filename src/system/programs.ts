import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import which from 'which';

export type Environment = Record<string, string>;

/** Where a shell with this environment and directory would find the program. */
export function findProgram(program: string, env: Environment, cwd = '.'): string | undefined {
  const name = program.includes('/') ? resolve(cwd, program) : program;
  return which.sync(name, { path: env.PATH ?? '', nothrow: true }) ?? undefined;
}

/** The Node that runs this process, or the one on the PATH if that has been uninstalled since. */
export function nodeProgram(env: NodeJS.ProcessEnv): string {
  return existsSync(process.execPath) ? process.execPath : (findProgram('node', env as Environment) ?? 'node');
}

/** The program that a script's first line looks for on the PATH. */
export function interpreterOf(script: string): string | undefined {
  return /^#! ?\/usr\/bin\/env (?:-S )?([a-z][\w.-]*)\s/.exec(startOf(script))?.[1];
}

export function isShellScript(program: string): boolean {
  return /^#!.*[/ ]\w*sh\s/.test(startOf(program));
}

function startOf(script: string): string {
  const start = Buffer.alloc(200);
  try {
    const fd = openSync(script, 'r');
    readSync(fd, start);
    closeSync(fd);
  } catch {
    // A program may be run without being read.
  }
  return start.toString('latin1');
}

/** The first version number in what `<program> --version` prints. */
export async function programVersion(
  program: string,
  env: Environment,
  args: string[] = [],
): Promise<string | undefined> {
  const { execa } = await import('execa');
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', timeout: 20_000 } as const;
  const { stdout } = await execa(program, [...args, '--version'], options);
  return /\d+\.\d+[\w.-]*/.exec(stdout ?? '')?.[0];
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
