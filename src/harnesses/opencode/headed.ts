import { isDisconnect, messageOf } from '../../protocol/errors.js';
import { deferred } from '../../system/deferred.js';
import type { Bridge, BridgeContext, BridgeEvent } from '../bridge.js';
import { Api } from './api.js';
import { readFlags } from './argv.js';
import { unknownChoice } from './defaults.js';
import { Driver } from './driver.js';
import { PluginLink } from './plugin-link.js';
import { prepareConversation } from './prepare.js';
import { startTui } from './tui.js';

export async function startHeaded(given: BridgeContext): Promise<Bridge> {
  const context = await prepareConversation(given);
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
    opened: opened.promise,
  });

  function emit(event: BridgeEvent): void {
    if (event.type === 'exited') driver.lose();
    context.emit(event);
  }

  async function becomeReady(): Promise<void> {
    await opened.promise;
    const refusal = context.revival ? undefined : await unknownChoice(api, flags);
    if (refusal) return context.emit({ type: 'broken', reason: refusal });
    driver.tellModel();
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
