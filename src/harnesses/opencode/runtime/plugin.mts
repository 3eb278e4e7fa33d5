// Runs inside OpenCode's TUI. It passes events to the host and makes the host's calls; the host decides everything.
import { setTimeout as pause } from 'node:timers/promises';
import { linePeer, type Peer } from '../../../transport/rpc.js';
import { dial } from '../../../transport/sockets.js';
import { isAtEmptyPrompt, type Renderer } from '../prompt-box.js';

const REDIALS = 5;
const REDIAL_MS = 500;

type Method = (input: unknown) => Promise<{ data?: unknown; error?: unknown; response?: Response }>;

interface TuiApi {
  client: Record<string, Record<string, Method>>;
  event: { on(type: string, handler: (event: unknown) => void): void };
  route: {
    current: { name: string; params?: { sessionID?: string } };
    navigate(name: string, params: unknown): void;
  };
  state: {
    session: {
      get(id: string): { id: string; parentID?: string } | undefined;
      status(id: string): { type: string } | undefined;
      permission(id: string): unknown[];
      question(id: string): unknown[];
    };
  };
  renderer: Renderer;
  mode: { current(): string };
  kv: { get(key: string, fallback: object): Record<string, unknown> };
  lifecycle: { signal: AbortSignal; onDispose(handler: () => void): void };
}

async function tui(api: TuiApi, options: { socket: string; events: string[] }): Promise<void> {
  const { createEffect, createRoot } = await import('solid-js');
  let host = await connect();
  // The host takes one connection, so a copy of OpenCode that the agent runs stops here.
  if (!host) return;
  for (const type of options.events) api.event.on(type, (event) => host?.notify('event', event));

  // Moving between sessions raises no event, but the route is reactive.
  createRoot((dispose) => {
    api.lifecycle.onDispose(dispose);
    createEffect(() => {
      const id = onScreen(api);
      if (id !== undefined) host?.notify('shown', { id });
    });
  });

  async function connect(): Promise<Peer | undefined> {
    const socket = await dial(options.socket);
    if (!socket) return undefined;
    const peer = linePeer(socket, socket);
    serve(api, peer);
    catchUp(api, peer);
    api.lifecycle.onDispose(() => {
      if (api.kv.get('plugin_enabled', {}).nexus === false) peer.notify('off', {});
      socket.end();
    });
    peer.closed.then(redial).catch(console.error);
    return peer;
  }

  async function redial(): Promise<void> {
    for (let tries = 0; tries < REDIALS && !host?.open; tries++) {
      await pause(REDIAL_MS);
      if (!api.lifecycle.signal.aborted) host = await connect();
    }
  }
}

function serve(api: TuiApi, host: Peer): void {
  host.handle('ping', () => null);
  host.handle('isBlank', () => isAtEmptyPrompt(api.renderer, api.mode.current()));
  host.handle('show', (params) => api.route.navigate('session', params));
  host.handle('call', async (params) => {
    const { group, method, input } = params as { group: string; method: string; input: unknown };
    const reply = await api.client[group]?.[method]?.(input);
    if (!reply) return { error: `It has no ${group}.${method}.` };
    const { response, data, error } = reply;
    return { status: response?.status, data, error, cursor: response?.headers.get('x-next-cursor') };
  });
}

/** The conversation on screen, also from its subagent's view. Null on the home screen, and undefined on any other. */
function onScreen({ route, state }: TuiApi): string | null | undefined {
  const { name, params } = route.current;
  if (name === 'home') return null;
  let session = params?.sessionID ? state.session.get(params.sessionID) : undefined;
  while (session?.parentID) session = state.session.get(session.parentID) ?? { id: session.parentID };
  return session?.id;
}

/** The plugin can be turned on in the middle of a turn. */
function catchUp(api: TuiApi, host: Peer): void {
  const sessionID = onScreen(api);
  const { session } = api.state;
  const tell = (type: string, properties: unknown): void => host.notify('event', { type, properties });
  if (sessionID && session.status(sessionID)?.type === 'busy') {
    tell('session.status', { sessionID, status: { type: 'busy' } });
    for (const request of session.permission(sessionID)) tell('permission.asked', request);
    for (const request of session.question(sessionID)) tell('question.asked', request);
  }
  if (sessionID !== undefined) host.notify('shown', { id: sessionID });
}

export default { id: 'nexus', tui };
