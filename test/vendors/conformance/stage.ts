import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Harness, HarnessMode } from '../../../src/harnesses/harness.js';
import { harnessFromManifest } from '../../../src/harnesses/manifests/harness.js';
import { builtInHarness } from '../../../src/harnesses/registry.js';
import type { AgentMode, BackendId } from '../../../src/protocol/agent.js';
import type { Message } from '../../../src/protocol/message.js';
import { readManifest } from '../../../src/store/manifests.js';
import { World } from '../../support/world.js';
import type { ScriptedModel, Step } from '../models/scripted-model.js';
import { shippedManifest } from '../rigs/manifests.js';
import { installLastingVendor, type Rig } from '../rigs/rig.js';

/** One way to run one vendor. */
export class Pair {
  readonly mode: AgentMode;

  constructor(
    readonly rig: Rig,
    readonly backend: BackendId | null,
  ) {
    this.mode = backend ? 'headed' : 'headless';
  }

  get harness(): Harness {
    const { harness: id, next } = this.rig;
    const harness = builtInHarness(id) ?? harnessFromManifest(id, readManifest(shippedManifest(id), []));
    return next ? { ...harness, ...harness.next } : harness;
  }

  /** What the harness says of itself in this mode. The cases hold it to that. */
  get declared(): HarnessMode {
    return this.harness[this.mode]!;
  }

  get lacks() {
    return this.declared.lacks ?? {};
  }
}

export const INITIAL_PROMPT = 'Say hello; it\'s "$HOME" here;';
export const GREETING = 'Hello from the first turn.';
/** The one entry of the project directory, where the cases keep their files. */
export const WORK = 'work';

/** A world with one vendor, its scripted model, and an agent named ada. */
export class Stage {
  readonly settingsAtStart: (string | null)[];
  #cues = 0;

  static async create(pair: Pair) {
    const world = new World();
    return new Stage(pair, world, await installLastingVendor(world, pair.rig));
  }

  constructor(
    readonly pair: Pair,
    readonly world: World,
    readonly model: ScriptedModel,
  ) {
    world.directory(join(world.project, WORK));
    this.settingsAtStart = this.settings();
  }

  launch({ flags = [], argv = [] }: { flags?: string[]; argv?: string[] } = {}) {
    const { rig, mode, backend } = this.pair;
    const placement = backend ? ['--backend', backend, '--detach'] : ['--headless'];
    return this.world.launch('--name', 'ada', ...placement, ...flags, rig.harness, ...rig.argv(mode), ...argv);
  }

  /** Scripts a turn, and returns a prompt that sets it off and occurs nowhere else. */
  cue(...steps: Step[]) {
    const cue = `Do task ${++this.#cues} now`;
    this.model.when(cue, ...steps);
    return cue;
  }

  /** Has a turn with an answer of its own, which `remembers` can look for later. */
  async chat() {
    const answer = `This is answer ${this.#cues + 1} of the model.`;
    const message = await this.world.dm('ada', this.cue({ say: answer }), '--wait');
    expect(message).toMatchObject({ state: 'done', answer });
    return message;
  }

  /** Whether the model's newest request holds this exchange. */
  remembers({ body, answer }: Pick<Message, 'body' | 'answer'>) {
    const { messages } = this.model.requests.at(-1)!;
    const answered = messages.some(({ role, text }) => role === 'assistant' && text.includes(answer!));
    return answered && this.model.timesSeen(body) === 1;
  }

  /** Waits until ada has nothing left to do, and returns the message's receipt with the rows of its turn. */
  async outcome({ id }: Message) {
    await this.world.until('ada', 'idle');
    const receipt = await this.world.message(id);
    const rows = (await this.world.rows('ada')).filter(({ turn }) => turn === receipt.turn);
    return { ...receipt, rows, end: rows.find((row) => row.kind === 'turn_end') };
  }

  /** A path in the project. */
  path(name: string) {
    return join(this.world.project, WORK, name);
  }

  /** A shell call that runs until it is released. */
  longCommand() {
    const released = join(this.world.root, `released-${++this.#cues}`);
    const command = `sh ${this.world.write(`${released}.sh`, `until [ -e ${released} ]; do sleep 0.2; done\n`)}`;
    const running = async () => (await this.world.agentProcesses()).some(({ args }) => args === command);
    return {
      command,
      call: this.pair.rig.tools.shell(command),
      started: () => expect.poll(running, { interval: 500 }).toBe(true),
      release: () => void this.world.write(released, ''),
    };
  }

  /** A call that ends at once, and leaves a command running until it is released. */
  backgroundCommand() {
    const { command, release } = this.longCommand();
    const { tools } = this.pair.rig;
    // A vendor's terminal may hang up before nohup has started.
    const script = this.world.write(`background-${this.#cues}.sh`, `trap '' HUP\nnohup ${command} >/dev/null 2>&1 &\n`);
    return { release, call: tools.background?.(command) ?? tools.shell(`sh ${script}`) };
  }

  /** Waits until this is what keeps ada awake. With nothing, until she is asleep. */
  async staysAwakeFor(reason: string | undefined) {
    const standing = async () => {
      const { state, awakeBecause } = await this.world.show('ada');
      return `${state}: ${awakeBecause ?? ''}`;
    };
    await expect.poll(standing).toBe(reason ? `idle: ${reason}` : 'asleep: ');
  }

  settings() {
    const { rig } = this.pair;
    const texts = rig.settingsFiles(this.world).map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : null));
    return texts.map((text) => text && (rig.withoutBookkeeping?.(text) ?? text));
  }

  async close() {
    await this.world.close();
    this.model.close();
  }
}
