// OpenCode 1.19.5's events, as it sends them, less the fields that the bridge does not read.
export const ROOT = 'ses_root';
export const NOW = Date.parse('2026-03-01T12:00:00Z');

export const event = (type: string, properties: object = {}, sessionID = ROOT) => ({
  type,
  properties: { sessionID, ...properties },
});
export const status = (type: string, more?: object, session?: string) =>
  event('session.status', { status: { type, ...more } }, session);
export const BUSY = status('busy');
export const IDLE = status('idle');
export const failure = (name: string, data: object) => event('session.error', { error: { name, data } });
export const part = (fields: object, session?: string) => event('message.part.updated', { part: fields }, session);

export function prompt(id: string, text: string, { created = NOW, session = ROOT, synthetic = false } = {}) {
  const model = { providerID: 'scripted', modelID: 'usual' };
  const info = { role: 'user', id, time: { created }, agent: 'build', model };
  return [
    event('message.updated', { info }, session),
    part({ type: 'text', id: `prt_${id}`, messageID: id, text, synthetic }, session),
  ];
}

export const ownPrompt = (id: string, text: string) => prompt(id, text, { synthetic: true });

export const step = (id: string, parentID: string, more?: object) =>
  event('message.updated', { info: { role: 'assistant', id, parentID, time: { created: NOW }, ...more } });
export const answering = (messageID: string) => part({ type: 'step-start', messageID });
export const stepDone = (id: string, parentID: string) => step(id, parentID, { time: { completed: NOW } });

/** The announcement of a streamed part, its delta, and the part in full. */
export function streamed(messageID: string, type: 'text' | 'reasoning', text: string) {
  const id = `prt_${messageID}_${type}`;
  return [
    part({ type, id, messageID, text: '', time: { start: NOW } }),
    event('message.part.delta', { messageID, partID: id, field: 'text', delta: text }),
    part({ type, id, messageID, text, time: { start: NOW, end: NOW } }),
  ] as const;
}

export const tool = (messageID: string, name: string, state: object) =>
  part({ type: 'tool', messageID, callID: 'call_1', tool: name, state });

export const usage = (messageID: string, session?: string) =>
  part(
    {
      type: 'step-finish',
      messageID,
      cost: 0.25,
      tokens: { total: 1055, input: 800, output: 40, reasoning: 10, cache: { read: 200, write: 5 } },
    },
    session,
  );
