import { isDisconnect, messageOf } from '../../protocol/errors.js';
import { deferred } from '../../system/deferred.js';
import type { Bridge, BridgeContext, BridgeEvent } from '../bridge.js';
import { Api } from './api.js';
import { readFlags, type Flags } from './argv.js';
import { Driver } from './driver.js';
import { PluginLink } from './plugin-link.js';
import { startTui } from './tui.js';

export async function startHeaded(context: BridgeContext): Promise<Bridge> {
  const flags = readFlags(context.argv);
  /** Settles once the TUI shows what the argv asked for. */
  const opened = deferred();
  const plugin = new PluginLink(context, {
    event: (raw) => driver.onEvent(raw),
    shown(id) {
      // Built-in commands raise no event, but this one is the way from a conversation to the home screen.
      if (!id && driver.conversation) context.emit({ type: 'command', name: 'new' });
      driver.follow(id);
      if (id || !flags.forks) opened.resolve();
    },
    lost: () => driver.lose('The Nexus plugin stopped in this turn. OpenCode may have gone on: see its pane.'),
  });
  const api = new Api((method, input) => plugin.call(method, input));
  const driver: Driver = new Driver({
    api,
    flags,
    emit: (event) => context.emit(event),
    show: (id) => plugin.show(id),
  });

  function emit(event: BridgeEvent): void {
    if (event.type === 'exited') driver.lose();
    context.emit(event);
  }

  async function becomeReady(): Promise<void> {
    await opened.promise;
    const refusal = context.revival ? undefined : await unknownChoice(api, flags);
    if (refusal) return context.emit({ type: 'broken', reason: refusal });
    if (flags.prompts) await driver.firstTurn;
    if (context.initialPrompt !== null) await driver.submit(context.initialPrompt);
    context.emit({ type: 'ready' });
  }

  await startTui({ ...context, emit }, plugin);
  becomeReady().catch((error: unknown) => {
    if (isDisconnect(error)) return;
    context.emit({ type: 'broken', reason: `It did not take the initial prompt: ${messageOf(error)}` });
  });
  return {
    deliver: (prompt) => driver.deliver(prompt),
    interrupt: () => driver.interrupt(),
    answer: (key, answer) => driver.answer(key, answer),
    staysAwakeFor: async () => ((await plugin.isBlank()) ? driver.staysAwakeFor() : 'a draft'),
    close() {
      driver.close();
      plugin.close();
    },
  };
}

/** The TUI passes over a model or an agent that it does not know, but each message would fail on it. */
async function unknownChoice(api: Api, { model, agent }: Flags): Promise<string | undefined> {
  if (model && !(await api.models()).includes(model))
    return `OpenCode has no model "${model}" for --model, or no login for it. "opencode models" lists them.`;
  if (agent && !(await api.agents()).some(({ name }) => name === agent))
    return `OpenCode has no agent "${agent}" for --agent. "opencode agent list" lists them.`;
  return undefined;
}
