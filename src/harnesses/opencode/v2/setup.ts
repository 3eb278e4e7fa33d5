import * as z from 'zod';
import { NexusError } from '../../../protocol/errors.js';
import type { BridgeContext } from '../../bridge.js';
import { listOf, maybe, text } from '../../shared/lenient.js';
import { missingTools } from '../access.js';
import type { StepLimits } from '../step-limits.js';
import { Refusal, unlessGone, type Api } from './api.js';
import { nameOf, type Model } from './argv.js';
import { model } from './events.js';

const servers = listOf(z.object({ name: z.string(), status: z.object({ status: z.string(), error: text }) }));
/** In the shape that OpenCode 1 gives them. */
const rule = z
  .object({ action: z.string(), resource: z.string(), effect: z.string() })
  .transform(({ action, resource, effect }) => ({ permission: action, pattern: resource, action: effect }));
const agents = listOf(
  z.object({ id: z.string(), permissions: listOf(rule), steps: maybe(z.number()), model: maybe(model) }),
);

const LEFT_OUT = { status: 'absent', error: 'a "policies" or "plugins" setting leaves it out, so change that first' };

/** Where the next mail would go. With no agent or model, OpenCode takes its default. */
export interface Target {
  directory: string;
  agent?: string;
  model?: Model;
}

/** Watches the settings that would fail mail or keep the agent from answering it. They can change at any time. */
export class Setup {
  #checking = Promise.resolve();
  #isDue = false;
  #told?: string;

  constructor(
    private readonly api: Api,
    private readonly context: Pick<BridgeContext, 'emit'>,
    private readonly target: () => Promise<Target>,
    private readonly limits: StepLimits,
  ) {}

  /** Changes come in bursts, and an older finding must not follow a newer one. */
  check(): Promise<void> {
    if (this.#isDue) return this.#checking;
    this.#isDue = true;
    const run = (): Promise<void> => {
      this.#isDue = false;
      return this.#look().catch((error: unknown) => this.#onFailure(error));
    };
    return (this.#checking = this.#checking.then(run, run));
  }

  /** Such as for a conversation whose directory is gone. A prompt would be refused likewise. */
  #onFailure(error: unknown): void {
    if (!(error instanceof Refusal)) throw error;
    const cause = `OpenCode cannot load its settings for this conversation (${error.message}). Fix that, then run "nexus restart".`;
    this.context.emit({ type: 'blocked', by: 'settings', cause });
  }

  async #look(): Promise<void> {
    const target = await this.target();
    const { api } = this;
    // These two wait until the settings have been applied.
    const [models, known] = [await modelsIn(api, target.directory), await agentsIn(api, target.directory)];
    const answers = target.model ?? (await defaultModel(api, target));
    if (answers) this.context.emit({ type: 'model', name: nameOf(answers) });
    this.limits.learn(known.map(({ id, steps }) => ({ name: id, steps })));
    this.context.emit({ type: 'blocked', by: 'settings', cause: whyNoAnswer(target, models, known) ?? null });

    const server = servers
      .parse(await read(api, '/mcp', target.directory))
      .find(({ name }) => name === 'nexus')?.status;
    if (server?.status === 'pending') return;
    // The default agent comes first.
    const agent = known.find(({ id }) => id === target.agent) ?? known[0];
    const why = missingTools(server ?? LEFT_OUT, agent && { name: agent.id, permission: agent.permissions });
    if (why && why !== this.#told) this.context.emit({ type: 'notice', text: why });
    this.#told = why;
  }
}

/** The default agent comes first. */
export async function agentsIn(api: Api, directory: string): Promise<z.infer<typeof agents>> {
  return agents.parse(await read(api, '/agent', directory));
}

export async function defaultModel(api: Api, { directory, agent }: Target): Promise<Model | undefined> {
  const known = await agentsIn(api, directory);
  const own = (known.find(({ id }) => id === agent) ?? known[0])?.model;
  return own ?? model.safeParse(await read(api, '/model/default', directory).catch(unlessGone)).data;
}

/** Fails the start for a model or an agent that is named and that OpenCode lacks. */
export async function refuseUnknown(api: Api, target: Target): Promise<void> {
  if (!target.model && !target.agent) return;
  const why = whyNoAnswer(target, await modelsIn(api, target.directory), await agentsIn(api, target.directory));
  if (why) throw new NexusError('launch_failed', why);
}

async function modelsIn(api: Api, directory: string): Promise<Model[]> {
  return listOf(model).parse(await read(api, '/model', directory));
}

function read(api: Api, path: string, directory: string): Promise<unknown> {
  return api.call('GET', `${path}?location[directory]=${encodeURIComponent(directory)}`);
}

function whyNoAnswer(target: Target, models: Model[], known: { id: string }[]): string | undefined {
  if (models.length === 0) return 'OpenCode has no model. Run "opencode auth login", then "nexus restart".';
  const { agent, model: wanted } = target;
  if (wanted && !models.some(({ providerID, id }) => providerID === wanted.providerID && id === wanted.id)) {
    const name = `${wanted.providerID}/${wanted.id}`;
    return `OpenCode has no model ${name}. Log in to its provider and run "nexus restart", or choose one of "opencode models".`;
  }
  if (agent && !known.some(({ id }) => id === agent)) {
    return `OpenCode has no agent "${agent}". Choose one of ${known.map(({ id }) => id).join(', ')}.`;
  }
}
