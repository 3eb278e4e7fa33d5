import { execa } from 'execa';
import { Nexus } from '../client/nexus.js';
import { nexusScript } from '../install/build.js';
import { NexusError } from '../protocol/errors.js';
import type { Environment } from '../system/programs.js';
import type { DemoStep } from '../ui/demo.js';

/** No step takes long, so one that does has gone wrong. */
const STEP_MS = 120_000;

/** Runs the tour's commands in one directory. Any that fails ends the tour. */
export class Stage {
  readonly nexus: Nexus;

  constructor(
    readonly cwd: string,
    private readonly env: Environment,
    readonly tell: (step: DemoStep) => void,
  ) {
    this.nexus = new Nexus({ env });
  }

  /** Runs a command, and shows it with what it printed. */
  async show(narration: string, ...words: [string, ...string[]]): Promise<string> {
    const output = await this.run(...words);
    this.tell({ narration, command: asTyped(words), output });
    return output;
  }

  async run(...words: [string, ...string[]]): Promise<string> {
    const [name, ...rest] = words;
    const [program, args] = name === 'nexus' ? [process.execPath, [nexusScript(), ...rest]] : [name, rest];
    const { cwd, env } = this;
    const options = { cwd, env, extendEnv: false, stdin: 'ignore', all: true, reject: false } as const;
    const { all, failed, shortMessage } = await execa(program, args, { ...options, timeout: STEP_MS });
    if (failed) throw new NexusError('not_possible', `The demo stopped at: ${asTyped(words)}\n${all || shortMessage}`);
    return all;
  }
}

function asTyped(words: string[]): string {
  return words.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ');
}
