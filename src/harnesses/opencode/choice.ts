import type { Flags } from './argv.js';
import type { Session, UserMessage } from './events.js';

/** Who answers a prompt: one of OpenCode's agents, such as `plan`, and a model. */
export interface Choice {
  agent?: string;
  model?: { providerID: string; modelID: string };
  variant?: string;
}

/**
 * What the TUI would pick, which a prompt from a plugin has to spell out: with no agent named, OpenCode resets
 * the session to `build`. Flags hold until the first prompt, and a new session goes on as the last one did.
 */
export function choose(
  { id, agent, model }: Session,
  flags: Pick<Flags, 'agent' | 'model'>,
  lastPrompt: UserMessage | undefined,
): Choice {
  const own = model && { providerID: model.providerID, modelID: model.id, variant: model.variant };
  // The prompt that follows an approved plan changes the agent, and leaves the session's own field as it was.
  const latest = lastPrompt?.sessionID === id ? lastPrompt.agent : undefined;
  if (lastPrompt) return choice(latest ?? agent ?? lastPrompt.agent, own ?? lastPrompt.model);
  const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(flags.model ?? '') ?? [];
  const flagged = providerID && modelID ? { providerID, modelID } : undefined;
  const isSame = own?.providerID === providerID && own?.modelID === modelID;
  return choice(flags.agent ?? agent, isSame ? own : (flagged ?? own));
}

/** As `--model` takes it. */
export function nameOf({ providerID, modelID }: { providerID: string; modelID: string }): string {
  return `${providerID}/${modelID}`;
}

function choice(agent: string | undefined, picked: UserMessage['model']): Choice {
  if (!picked) return { agent };
  const { variant, ...model } = picked;
  return { agent, model, variant: variant === 'default' ? undefined : variant };
}
