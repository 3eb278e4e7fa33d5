import { NexusError } from '../../protocol/errors.js';
import { pick } from '../../system/environment.js';
import type { Environment } from '../../system/programs.js';
import { printable } from '../../text/strings.js';

/** For any command but those of a checkout, which show as a step of their launch and can be ended. */
const GIT_MS = 300_000;
const DRAIN_MS = 2000;
/** A hook or an alias of git has these set, and they would lead every command to its checkout. */
const OF_ONE_CHECKOUT = /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;
/** These take no lock and change no file or ref, so one that was killed can simply run again. */
const HARMLESS =
  /^(cat-file|check-ref-format|commit-tree|diff(-\w+)?|for-each-ref|grep|hash-object|log|ls-\w+|merge-(base|tree)|patch-id|rev-\w+|show(-ref)?|status|var|branch --list|worktree list) /;
const MOST_KILLS = 5;

export function outsideCheckout(env: Environment): Environment {
  return pick(env, (name) => !OF_ONE_CHECKOUT.test(name));
}

interface Options {
  /** Laid over the environment. */
  variables?: Environment;
  input?: string;
  /** Files in place of its input and its output. */
  from?: string;
  to?: string;
  signal?: AbortSignal;
  /** Exit codes that are answers. */
  okay?: number[];
  /** Output past this is cut. */
  length?: number;
}

export class GitError extends NexusError {
  constructor(
    message: string,
    /** All that it and its hooks wrote. */
    readonly output: string,
    /** Someone else ended it, so it gave no answer, and may have left locks. */
    readonly wasKilled: boolean,
  ) {
    super('launch_failed', message);
  }
}

export function isKill(error: unknown): boolean {
  return error instanceof GitError && error.wasKilled;
}

/** For steps that can begin again from wherever a killed git has left them. */
export async function despiteKills<T>(run: () => Promise<T>): Promise<T> {
  for (let kills = 1; ; kills++) {
    try {
      return await run();
    } catch (error) {
      if (!isKill(error) || kills === MOST_KILLS) throw error;
    }
  }
}

/** git, as run in one directory. */
export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Environment,
    private readonly options: Options = {},
  ) {}

  get signal(): AbortSignal | undefined {
    return this.options.signal;
  }

  in(cwd: string): Git {
    return new Git(cwd, this.env, { signal: this.options.signal });
  }

  with(options: Options): Git {
    const variables = { ...this.options.variables, ...options.variables };
    return new Git(this.cwd, this.env, { ...this.options, ...options, variables });
  }

  /** For a command whose words Nexus reads. Its hooks keep the rest of the user's locale. */
  untranslated(): Git {
    return this.with({ variables: { LANGUAGE: 'en' } });
  }

  /** For exactly this git directory, whatever lies around it. It may have lost its files. */
  of(gitDirectory: string, tree: string | null): Git {
    const cwd = tree ?? gitDirectory;
    return this.in(cwd).with({ variables: { GIT_DIR: gitDirectory, GIT_WORK_TREE: cwd } });
  }

  run(...args: string[]): Promise<string> {
    const words = args.slice(args.findIndex((word) => /^[a-z][a-z-]*$/.test(word)));
    const once = (): Promise<string> => this.#runOnce(words[0], args);
    return HARMLESS.test(`${words[0]} ${words[1]} `) ? despiteKills(once) : once();
  }

  async #runOnce(command: string | undefined, args: string[]): Promise<string> {
    const { execa } = await import('execa');
    const { variables, input = '', from, to, signal, okay, length } = this.options;
    signal?.throwIfAborted();
    const child = execa('git', args, {
      cwd: this.cwd,
      // Looking must not take a lock from under an agent at work, and nobody is there to type a password.
      env: { ...outsideCheckout(this.env), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...variables },
      extendEnv: false,
      ...(from ? { inputFile: from } : { input }),
      ...(to && { stdout: { file: to }, buffer: { stdout: false } }),
      reject: false,
      ...(length && { maxBuffer: length }),
      ...(signal ? { cancelSignal: signal } : { timeout: GIT_MS }),
    });
    // What a hook has left running may hold this open for ever.
    child.once('exit', () => child.stderr.destroyed || setTimeout(() => child.stderr.destroy(), DRAIN_MS).unref());
    const result = await child;
    const { failed, exitCode, stdout = '', stderr, originalMessage, shortMessage } = result;
    if (!failed || (length && result.isMaxBuffer) || okay?.includes(exitCode ?? -1)) return stdout;
    const why = stderr || originalMessage || (shortMessage ?? '');
    const wasKilled = (result.isTerminated && !result.timedOut && !result.isCanceled) || / died of signal /.test(why);
    const output = printable([stdout, exitCode === undefined ? why : stderr].filter(Boolean).join('\n'));
    throw new GitError(`git ${command} failed: ${printable(why)}`, output, wasKilled);
  }

  /** Undefined where git says no. */
  ask(...args: string[]): Promise<string | undefined> {
    return this.run(...args).catch((error: unknown) => {
      if (isKill(error)) throw error;
      return undefined;
    });
  }

  /** The lines of its output, or with `-z` its entries. */
  async list(...args: string[]): Promise<string[]> {
    return (await this.run(...args)).split(args.includes('-z') ? '\0' : '\n').filter(Boolean);
  }

  /** The commit that a name stands for. */
  commit(name: string): Promise<string | undefined> {
    return this.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
  }

  /** A commit that no branch has, made whatever the user's identity and signing settings are. */
  makeCommit(tree: string, parents: string[], message: string): Promise<string> {
    const author = ['-c', 'user.name=Nexus', '-c', 'user.email=nexus@localhost'];
    const descent = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
    return this.run(...author, 'commit-tree', '--no-gpg-sign', ...descent, '-m', message, tree);
  }
}
