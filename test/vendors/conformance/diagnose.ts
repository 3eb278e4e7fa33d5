import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { onTestFinished } from 'vitest';
import { paths } from '../../../src/install/home.js';
import type { Agent } from '../../../src/protocol/agent.js';
import { within } from '../../../src/system/deferred.js';
import type { World } from '../../support/world.js';
import type { ScriptedModel } from '../models/scripted-model.js';

const PATIENCE_MS = 30_000;

/** If the current test fails, prints what the world's agents were doing. Call it after `createWorld`. */
export function explainFailure(world: World, ...models: ScriptedModel[]) {
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await printDiagnosis(world, models);
  });
}

export async function printDiagnosis(world: World, models: ScriptedModel[]) {
  const logs = dirname(paths.daemonLog(world.nexusHome));
  const sections = [
    ...Object.entries(existsSync(logs) ? world.files(logs) : {}).map(([name, text]) => section(name, text)),
    ...models.map((model) => section(`request ${model.requests.length} to the model`, lastRequest(model))),
    ...((await within(PATIENCE_MS, describeAgents(world).catch(String))) ?? 'The daemon did not answer.'),
  ];
  console.error(sections.join(''));
}

async function describeAgents(world: World) {
  const sections = [section('messages', await world.nexus('messages', '--limit', '6'))];
  for (const agent of await world.json<Agent[]>('members')) {
    const { sessionId, name, tmux } = agent;
    sections.push(section(`${name}`, JSON.stringify(agent)));
    const { stdout: record } = await world.attempt(['log', sessionId, '--turns', '3', '--json']);
    sections.push(section(`the record of ${name}`, record));
    if (tmux) sections.push(section(`the screen of ${name}`, await world.screen(sessionId).catch(String)));
  }
  return sections;
}

function lastRequest(model: ScriptedModel) {
  const messages = model.requests.at(-1)?.messages.slice(-6) ?? [];
  return messages.map(({ role, text }) => `${role}: ${JSON.stringify(text.slice(-400))}`).join('\n');
}

function section(title: string, text: string) {
  const lines = text.trimEnd().split('\n').slice(-50);
  return `--- ${title}\n${lines.map((line) => line.trimEnd().slice(0, 600)).join('\n')}\n`;
}
