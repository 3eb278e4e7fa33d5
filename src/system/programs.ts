import { resolve } from 'node:path';
import which from 'which';

export type Environment = Record<string, string>;

/** Where a shell with this environment and directory would find the program. */
export function findProgram(program: string, env: Environment, cwd = '.'): string | undefined {
  const name = program.includes('/') ? resolve(cwd, program) : program;
  return which.sync(name, { path: env.PATH ?? '', nothrow: true }) ?? undefined;
}

/** The first version number in what `<program> --version` prints. */
export async function programVersion(program: string, env: Environment): Promise<string | undefined> {
  const { execa } = await import('execa');
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', timeout: 20_000 } as const;
  const { stdout } = await execa(program, ['--version'], options);
  return /\d+\.\d+[\w.-]*/.exec(stdout ?? '')?.[0];
}
