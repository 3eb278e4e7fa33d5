// Runs inside OpenCode's TUI. It passes events to the host and makes the host's calls; the host decides everything.
import { linePeer } from '../../../transport/rpc.js';
import { dial } from '../../../transport/sockets.js';

type Method = (input: unknown) => Promise<{ data?: unknown; error?: unknown }>;

interface TuiApi {
  client: Record<string, Record<string, Method>>;
  event: { on(type: string, handler: (event: unknown) => void): void };
  route: {
    current: { name: string; params?: { sessionID?: string } };
    navigate(name: string, params: unknown): void;
  };
  state: { session: { get(id: string): { id: string; parentID?: string } | undefined } };
  lifecycle: { onDispose(handler: () => void): void };
}

async function tui(api: TuiApi, options: { socket: string; events: string[] }): Promise<void> {
  const { createEffect, createRoot } = await import('solid-js');
  const socket = await dial(options.socket);
  // The host takes one connection, so a copy of OpenCode that the agent runs stops here.
  if (!socket) return;
  const host = linePeer(socket, socket);

  host.handle('call', async (params) => {
    const { group, method, input } = params as { group: string; method: string; input: unknown };
    const reply = await api.client[group]?.[method]?.(input);
    return reply ? { data: reply.data, error: reply.error } : { error: `It has no ${group}.${method}.` };
  });
  host.handle('show', (params) => api.route.navigate('session', params));
  for (const type of options.events) api.event.on(type, (event) => host.notify('event', event));

  // Moving between sessions raises no event, but the route is reactive.
  createRoot((dispose) => {
    api.lifecycle.onDispose(dispose);
    createEffect(() => {
      const { name, params } = api.route.current;
      const session = params?.sessionID ? api.state.session.get(params.sessionID) : undefined;
      if (name === 'home') host.notify('shown', { id: null });
      else if (session && !session.parentID) host.notify('shown', { id: session.id });
    });
  });
  api.lifecycle.onDispose(() => socket.end());
}

export default { id: 'nexus', tui };
