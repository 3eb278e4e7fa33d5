import * as z from 'zod';
import { within } from '../../system/deferred.js';
import type { BridgeContext } from '../bridge.js';
import type { AppServer } from './app-server.js';

/** The server may ask its provider first, and a start does not wait long for that. */
const FIRST_ANSWER_MS = 3000;

const loggedOut = z.object({ account: z.null(), requiresOpenaiAuth: z.literal(true) });
const newLogin = z.object({
  method: z.literal('account/login/completed'),
  params: z.object({ success: z.literal(true) }),
});

/** Holds mail while Codex has no login at all. One that has expired shows only when a turn fails. */
export async function watchLogin(server: AppServer, context: Pick<BridgeContext, 'emit'>): Promise<void> {
  let missing = false;
  const look = async (): Promise<void> => {
    // A server that cannot say is taken to be logged in.
    const account = await server.tryRequest('account/read', {});
    if (missing === loggedOut.safeParse(account).success) return;
    missing = !missing;
    const cause = 'Codex asks for a login. Attach and sign in, or run "codex login" and restart the agent.';
    context.emit({ type: 'blocked', by: 'account', cause: missing ? cause : null });
  };
  server.listen((call) => {
    if (newLogin.safeParse(call).success) context.emit({ type: 'blocked', by: 'login', cause: null });
    if (call.method === 'account/updated') void look();
  });
  await within(FIRST_ANSWER_MS, look());
}
