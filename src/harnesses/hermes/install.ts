import { execFile } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'shell-quote';
import { findProgram, programVersion, type Environment } from '../../system/programs.js';

/** How the `hermes` program starts Python. Our files in runtime/ import Hermes, so they must start the same way. */
export interface Install {
  python: string;
  /** A git checkout that the launcher puts on Python's path. */
  root?: string;
  /** Variables that the launcher takes away. */
  unset: string[];
  /** Variables that it sets. */
  exported: Environment;
}

const SHEBANG = /^#! *(\/\S*\/python[\d.]*)\s/;
// Hermes's installers, and pip for a long path, write a shell script that ends in the next program.
const EXEC = /^(?:'''exec'|exec) +(.*)/ms;
const UNSET = /^unset +([\w ]+)$/gm;
const EXPORT = /^export +(\w+)=("[^"`$\n]*"|'[^'\n]*'|[\w/.:-]+)$/gm;
// The newest installer hands Python its start-up code in the same line.
const ROOT_IN_CODE = /sys\.path\.insert\(0, '([^']+)'\)/;
const POPPED_IN_CODE = /os\.environ\.pop\('(\w+)'/g;
const LONGEST_CHAIN = 4;

const PRINT_VERSION = 'import sys; sys.path[:1] = sys.argv[1:]; import hermes_cli; print(hermes_cli.__version__)';
const VERSION_MS = 10_000;

/** Undefined for a layout that hides its Python, such as a container. */
export function findInstall(program: string, env: Environment): Install | undefined {
  const found = follow(program, env, LONGEST_CHAIN);
  const python = findProgram(env.HERMES_PYTHON || found.python, env);
  return python ? { ...found, python } : undefined;
}

/** `hermes --version` imports all of the CLI, and may look for updates. */
export function readVersion(program: string, env: Environment): Promise<string | undefined> {
  const install = findInstall(program, env);
  if (!install) return programVersion(program, env);
  const args = ['-c', PRINT_VERSION, ...(install.root ? [install.root] : [])];
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !install.unset.includes(name)));
  // Without the first entry of its path, Python cannot take a module of the project for Hermes's.
  return new Promise((resolve) => {
    execFile(install.python, args, { env: { ...kept, ...install.exported }, timeout: VERSION_MS }, (_error, stdout) =>
      resolve(/^\d+\.\d+\.\d+/.exec(stdout)?.[0]),
    );
  });
}

function follow(program: string, env: Environment, hops: number): Install {
  const script = realpathSync(program);
  const source = readFileSync(script, 'utf8');
  const unset = [...source.matchAll(UNSET)].flatMap(([, names = '']) => names.trim().split(/ +/));
  const exported = Object.fromEntries(
    [...source.matchAll(EXPORT)].map(([, name = '', value = '']) => [name, value.replace(/^["']|["']$/g, '')]),
  );
  const named = SHEBANG.exec(source)?.[1];
  const [next = '', ...args] = named ? [named] : execWords(source, env);
  if (isPython(next)) {
    const code = args.join('\n');
    const popped = [...code.matchAll(POPPED_IN_CODE)].flatMap(([, name]) => name ?? []);
    const entry = args.find((word) => word.endsWith('/hermes'));
    return {
      python: next,
      root: ROOT_IN_CODE.exec(code)?.[1] ?? (entry && dirname(entry)),
      unset: [...unset, ...popped],
      exported,
    };
  }
  const leadsOn = hops > 0 && next.startsWith('/') && next.includes('hermes') && findProgram(next, {});
  const rest = leadsOn
    ? follow(next, env, hops - 1)
    : { python: join(dirname(script), 'python3'), unset: [], exported: {} };
  return { ...rest, unset: [...unset, ...rest.unset], exported: { ...exported, ...rest.exported } };
}

function execWords(source: string, env: Environment): string[] {
  const command = EXEC.exec(source)?.[1]?.split(' "$@"')[0] ?? '';
  return command.includes('${') ? [] : parse(command, env).filter((word) => typeof word === 'string');
}

function isPython(program: string): boolean {
  return /^python[\d.]*$/.test(basename(program));
}
