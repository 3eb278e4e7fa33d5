// Neither the TUI nor ACP can open a conversation in another directory than its own, and the TUI takes the model of the
// last prompt. So a fork, or a change of settings, is done first, by a copy of OpenCode that runs for only that.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDisconnect, NexusError } from '../../protocol/errors.js';
import { within } from '../../system/deferred.js';
import { isSamePlace, realPath } from '../../system/paths.js';
import { initialize } from '../acp/handshake.js';
import type { BridgeContext } from '../bridge.js';
import { harnessPeer } from '../shared/peer.js';
import { Api, ApiError, isNotFound } from './api.js';
import { readFlags, type Flags } from './argv.js';
import { changesIn, keepSettings, type Changes } from './changes.js';
import { choose } from './choice.js';
import { defaultModel, unknownChoice } from './defaults.js';
import type { Session } from './events.js';
import { Server } from './server.js';

const EXIT_MS = 5000;

/** The context with the conversation to resume, which by then has the directory, model and agent of this run. */
export async function prepareConversation(context: BridgeContext): Promise<BridgeContext> {
  const flags = readFlags(context.argv);
  const changes = changesIn(context);
  const hasChanged = Object.values(changes).includes(true);
  const isDue = context.forkOf || (context.revival && context.resumeId && hasChanged);
  const resumeId = isDue ? await withServer(context, (api) => prepare(api, context, flags, changes)) : context.resumeId;
  if (hasChanged) keepSettings(context);
  return { ...context, resumeId, forkOf: null };
}

async function prepare(api: Api, context: BridgeContext, flags: Flags, changes: Changes): Promise<string | null> {
  const { resumeId, forkOf, cwd } = context;
  const refusal = await unknownChoice(api, {
    model: changes.model ? flags.model : undefined,
    agent: changes.agent ? flags.agent : undefined,
  });
  if (refusal) throw new NexusError('launch_failed', refusal);
  const found = resumeId ? await api.getSession(resumeId).catch(unlessNotFound) : undefined;
  // A branch has no model or agent until its first prompt, so it gets its parent's.
  const source = found ?? (forkOf ? await api.getSession(forkOf).catch(unlessNotFound) : undefined);
  if (!source && forkOf) throw new NexusError('launch_failed', `OpenCode has no conversation ${forkOf} to fork.`);
  if (!source) return resumeId;
  const session = found ?? (await api.fork(source.id));
  const moves = (!found || changes.cwd) && !isSamePlace(session.directory ?? cwd, cwd);
  if (moves) await move(api, context, session);

  const agent = changes.agent ? (flags.agent ?? (await api.agents())[0]?.name) : undefined;
  const model = changes.model ? (flags.model ?? (await defaultModel(api, agent ?? source.agent))) : undefined;
  const [was, choice] = [choose(source, {}, undefined), choose(source, { agent, model }, undefined)];
  if (moves) await api.note(session.id, choice, `<system-reminder>You now work in ${cwd}.</system-reminder>`);
  else if (!found || JSON.stringify(was) !== JSON.stringify(choice)) await api.note(session.id, choice);
  return session.id;
}

/** OpenCode's own move stays within one repository. Its import takes a conversation that it has already anywhere. */
async function move(api: Api, context: BridgeContext, { id }: Session): Promise<void> {
  const directory = realPath(context.cwd);
  const hasArrived = async (): Promise<boolean> => isSamePlace((await api.getSession(id)).directory ?? '', directory);
  await api.move(id, directory).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
  });
  if (await hasArrived()) return;
  const file = join(context.scratch, 'conversation.json');
  await writeFile(file, JSON.stringify({ info: await api.getWholeSession(id), messages: [] }), { mode: 0o600 });
  const { stdin, stdout, exited } = await context.runPiped({ program: context.program, args: ['import', file] });
  stdin.end();
  stdout.resume();
  const { output } = await exited;
  if (!(await hasArrived()))
    throw new NexusError('launch_failed', `OpenCode did not move its conversation to ${directory}. ${output}`.trim());
}

/** Unlike `opencode serve`, this server ends when its input closes. */
async function withServer<T>(context: BridgeContext, use: (api: Api) => Promise<T>): Promise<T> {
  const server = await Server.plan(context.cwd);
  const command = { program: context.program, args: ['acp', ...server.args], env: server.env };
  const { stdin, stdout, exited } = await context.runPiped(command);
  try {
    await initialize(harnessPeer(context, stdout, stdin));
    return await use(new Api((method, input) => server.call(method, input)));
  } catch (error) {
    const exit = isDisconnect(error) && (await within(EXIT_MS, exited));
    throw exit
      ? new NexusError('launch_failed', `It exited as it opened the conversation. ${exit.output}`.trim())
      : error;
  } finally {
    stdin.end();
    await within(EXIT_MS, exited);
  }
}

function unlessNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
}
