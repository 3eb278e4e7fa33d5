import { afterAll, onTestFinished } from 'vitest';
import type { World } from '../../support/world.js';
import { printDiagnosis } from './diagnose.js';
import { GREETING, INITIAL_PROMPT, type Pair, Stage } from './stage.js';

/**
 * Hands out the stages of one test file. Vendors are slow to start, so cases share a launched agent. Each leaves it
 * idle and relies on no other case; one that fails takes its stage with it, and the next case gets a new one.
 */
export class Stages {
  #shared?: Stage;

  /** `argv` is what else the shared agent is launched with. */
  constructor(
    readonly pair: Pair,
    private readonly argv: (world: World) => string[] = () => [],
  ) {
    afterAll(() => this.#shared?.close());
  }

  /** Ada has been launched with INITIAL_PROMPT and the rig's other model, and is idle. */
  async shared() {
    const launched = this.#shared !== undefined;
    const stage = (this.#shared ??= await Stage.create(this.pair));
    onTestFinished(async ({ task }) => {
      if (task.result?.state !== 'fail') return;
      await printDiagnosis(stage.world, [stage.model]);
      await this.#retire();
    });
    if (!launched) {
      stage.model.when(INITIAL_PROMPT, { say: GREETING });
      await stage.launch({
        flags: ['--initial-prompt', INITIAL_PROMPT],
        argv: [...this.pair.rig.otherModel.argv, ...this.argv(stage.world)],
      });
    }
    await stage.world.until('ada', 'idle');
    return stage;
  }

  /** The shared stage, for a case that leaves it unfit for another. */
  last() {
    onTestFinished(() => this.#retire());
    return this.shared();
  }

  /** A stage for this case alone, with nothing launched. */
  async empty() {
    const stage = await Stage.create(this.pair);
    onTestFinished(async ({ task }) => {
      if (task.result?.state === 'fail') await printDiagnosis(stage.world, [stage.model]);
      await stage.close();
    });
    return stage;
  }

  async #retire() {
    const stage = this.#shared;
    this.#shared = undefined;
    await stage?.close();
  }
}
