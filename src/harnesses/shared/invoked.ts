import { basename } from 'node:path';

const INTERPRETER = /^(node|nodejs|bun|python[\d.]*)$/i;

/** Where a command line names a program: first, or after an interpreter and its flags. -1 if it runs another. */
export function positionOf(program: string, argv: string[]): number {
  const isScript = INTERPRETER.test(basename(argv[0] ?? ''));
  const at = isScript ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-')) : 0;
  return basename(argv[at] ?? '').replace(/\.(exe|[cm]?js)$/, '') === program ? at : -1;
}

/** Undefined if the command line runs another program. */
export function argumentsOf(program: string, argv: string[]): string[] | undefined {
  const at = positionOf(program, argv);
  return at === -1 ? undefined : argv.slice(at + 1);
}
