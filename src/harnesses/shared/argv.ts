import { NexusError } from '../../protocol/errors.js';

/** The flags of a vendor's CLI that take values, with every spelling. Any other flag is taken to stand alone. */
export interface ArgvGrammar {
  one?: string[];
  /** The value may be left out. */
  optional?: string[];
  /** Takes every word up to the next flag. */
  many?: string[];
}

/** A flag with its values, or (with a null flag) one plain word or the `--` that ends the flags. */
export interface Argument {
  flag: string | null;
  values: string[];
  /** Exactly as the user wrote it. */
  words: string[];
}

/** Groups argv into arguments. Their `words`, joined up again, are the argv. */
export function splitArgv(argv: string[], grammar: ArgvGrammar): Argument[] {
  const found: Argument[] = [];
  let flagsEnded = false;
  for (let index = 0; index < argv.length;) {
    const [word = '', ...rest] = argv.slice(index);
    const argument: Argument =
      flagsEnded || !isFlag(word) || word === '--'
        ? { flag: null, values: word === '--' && !flagsEnded ? [] : [word], words: [word] }
        : readFlag(word, rest, grammar);
    flagsEnded ||= word === '--';
    found.push(argument);
    index += argument.words.length;
  }
  return found;
}

export function wordsOf(args: Argument[]): string[] {
  return args.flatMap(({ words }) => words);
}

export function isOneOf({ flag }: Argument, flags: string[]): boolean {
  return flag !== null && flags.includes(flag);
}

/** The words that are left once these flags and their values are gone. */
export function without(args: Argument[], flags: string[]): string[] {
  return wordsOf(args.filter((each) => !isOneOf(each, flags)));
}

/** The value given last to any of these flags. */
export function lastValue(args: Argument[], flags: string[]): string | undefined {
  return args.findLast((argument) => isOneOf(argument, flags))?.values[0];
}

/** Throws for an argument that a mode cannot honour. `why` gives the cause and the next step. */
export function refuse(argument: Argument, why: string): never {
  throw new NexusError('bad_usage', `Nexus cannot pass on "${argument.flag ?? argument.words[0]}": ${why}`);
}

function isFlag(word: string): boolean {
  return word.startsWith('-') && word !== '-';
}

function readFlag(word: string, rest: string[], { one = [], optional = [], many = [] }: ArgvGrammar): Argument {
  const [, flag, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[^-])=?(.+)$/s.exec(word) ?? [];
  if (flag && attached !== undefined && (flag.startsWith('--') || [...one, ...optional, ...many].includes(flag))) {
    return { flag, values: [attached], words: [word] };
  }
  const nextFlag = rest.findIndex(isFlag);
  const plain = nextFlag === -1 ? rest : rest.slice(0, nextFlag);
  let values: string[] = [];
  if (one.includes(word)) values = rest.slice(0, 1);
  else if (optional.includes(word)) values = plain.slice(0, 1);
  else if (many.includes(word)) values = plain;
  return { flag: word, values, words: [word, ...values] };
}
