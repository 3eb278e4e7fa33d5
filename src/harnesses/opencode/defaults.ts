import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../system/json.js';
import { listOf } from '../shared/lenient.js';
import type { Api } from './api.js';
import { nameOf } from './choice.js';

const picks = z.object({ recent: listOf(z.object({ providerID: z.string(), modelID: z.string() })) });

/** The model that a new conversation with this agent would get. OpenCode's API does not say, so this follows its order. */
export async function defaultModel(api: Api, agent: string | undefined): Promise<string | undefined> {
  const agents = await api.agents();
  const own = (agents.find(({ name }) => name === agent) ?? agents[0])?.model;
  if (own) return nameOf(own);
  const { model, providers } = await api.config();
  if (model) return model;
  const { all, defaults } = await api.models();
  const file = await readFile(join(await api.stateFolder(), 'model.json'), 'utf8').catch(() => '');
  const recent = picks.safeParse(parseJson(file)).data?.recent.map(nameOf);
  const isConfigured = (name: string): boolean => providers.some((id) => name.startsWith(`${id}/`));
  return recent?.find((name) => all.includes(name)) ?? defaults.find(isConfigured) ?? defaults[0];
}

/** OpenCode passes over a model or an agent that it does not know, but each message would fail on it. */
export async function unknownChoice(
  api: Api,
  { model, agent }: { model?: string; agent?: string },
): Promise<string | undefined> {
  if (model && !(await api.models()).all.includes(model))
    return `OpenCode has no model "${model}" for --model, or no login for it. "opencode models" lists them.`;
  if (agent && !(await api.agents()).some(({ name }) => name === agent))
    return `OpenCode has no agent "${agent}" for --agent. "opencode agent list" lists them.`;
  return undefined;
}
