// Real headed agents of all four vendors in one world, on scripted models.
import pLimit from 'p-limit';
import type { Nexus } from '../../src/client/index.js';
import { World } from '../../test/support/world.js';
import type { ScriptedModel } from '../../test/vendors/models/scripted-model.js';
import { claudeRig } from '../../test/vendors/rigs/claude.js';
import { codexRig } from '../../test/vendors/rigs/codex.js';
import { hermesRig } from '../../test/vendors/rigs/hermes.js';
import { opencodeRig } from '../../test/vendors/rigs/opencode.js';
import { installLastingVendor, type Rig } from '../../test/vendors/rigs/rig.js';

export const RIGS = [claudeRig, codexRig, opencodeRig, hermesRig];
export const PATIENCE_MS = 90_000;

export interface Subject {
  name: string;
  rig: Rig;
  model: ScriptedModel;
  /** The last thing that it said, which no other turn says. */
  answer: string;
}

export class Fleet {
  readonly world = new World();
  readonly agents: Subject[] = [];
  nexus!: Nexus;
  readonly #models: ScriptedModel[] = [];
  #turns = 0;

  /** The vendors take turns, and each agent answers once. */
  async start(count: number) {
    const { world } = this;
    for (const rig of RIGS) this.#models.push(await installLastingVendor(world, rig));
    await world.tmux('new-session', '-d', '-s', 'user');
    this.nexus = await world.client();
    for (let index = 0; index < count; index++) {
      const [rig, model] = [RIGS[index % RIGS.length]!, this.#models[index % RIGS.length]!];
      this.agents.push({ name: `${rig.harness}-${index}`, rig, model, answer: '' });
    }
    await pLimit(2).map(this.agents, async (agent) => {
      await world.launch('--name', agent.name, '--tmux', '--detach', agent.rig.harness, ...agent.rig.argv('headed'));
      await this.takeTurn(agent);
    });
  }

  /** The text of a message that the agent will give a new answer to. */
  cue(agent: Subject) {
    const [cue, answer] = [`turn ${++this.#turns} please`, `answer-${this.#turns}-given`];
    agent.model.when(cue, { say: answer });
    agent.answer = answer;
    return cue;
  }

  async takeTurn(agent: Subject) {
    const { answer, error } = await this.nexus.ask(agent.name, this.cue(agent), { timeoutMs: PATIENCE_MS });
    if (answer !== agent.answer) throw new Error(`${agent.name} did not answer: ${error?.message ?? answer}`);
  }

  /** Agents that run follow the setting at once. */
  sleepAfter(duration: string) {
    this.world.write('nexus/config.toml', `sleep_after = "${duration}"\n`);
  }

  async untilAsleep({ name }: Subject) {
    await this.nexus.wait(name, { until: 'asleep', timeoutMs: PATIENCE_MS }).catch(async () => {
      const { state, awakeBecause } = await this.nexus.show(name);
      throw new Error(`${name} is ${state}, and did not sleep: ${awakeBecause}`);
    });
  }

  async close() {
    for (const model of this.#models) model.close();
    await this.world.close();
  }
}
