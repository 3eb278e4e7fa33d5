// Runs inside OpenCode 2's TUI. The host hears all else from the server, which does not know what is on screen.
import { linePeer } from '../../../../transport/rpc.js';
import { dial } from '../../../../transport/sockets.js';

interface TuiApi {
  data: { session: { get(id: string): object | undefined; root(id: string): string } };
  ui: {
    router: { current(): { type: string; sessionID?: string }; navigate(to: object): void };
    model?: { current(): { providerID: string; modelID: string; variant?: string } | undefined };
  };
}

async function setup({ data, ui }: TuiApi): Promise<(() => void) | undefined> {
  const { createEffect, createRoot } = await import('solid-js');
  const path = process.env.NEXUS_OPENCODE_SCREEN;
  const socket = path ? await dial(path) : undefined;
  if (!socket) return;
  const host = linePeer(socket, socket);
  host.handle('show', (params) => ui.router.navigate({ type: 'session', ...(params as object) }));

  let dispose: (() => void) | undefined;
  createRoot((end) => {
    dispose = end;
    createEffect(() => {
      const { type, sessionID } = ui.router.current();
      if (type === 'home') host.notify('shown', { id: null });
      else if (sessionID && data.session.get(sessionID)) host.notify('shown', { id: data.session.root(sessionID) });
    });
    createEffect(() => {
      const model = ui.model?.current();
      if (model) host.notify('selected', { providerID: model.providerID, id: model.modelID, variant: model.variant });
    });
  });
  return () => {
    dispose?.();
    socket.end();
  };
}

export default { id: 'nexus', setup };
