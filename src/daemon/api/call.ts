import type { ItemOf, Method, Request, Results } from '../../protocol/daemon-api.js';
import type { Principal, PrincipalKind } from '../../protocol/principal.js';
import type { RULES } from '../../protocol/request-rules.js';
import type { Environment } from '../../system/programs.js';
import type { Listener } from '../agents/listener.js';
import { kindOf, type Caller } from '../callers/identify.js';
import type { Signs } from '../callers/signs.js';
import type { Daemon } from '../daemon.js';
import type { Shell } from '../environment/shell.js';
import type { Streams } from '../streams.js';

/** What is known of one client, for as long as it stays connected. */
export interface Connection {
  /** Undefined until it has said hello. */
  signs?: Signs;
  env: Environment;
  cwd?: string;
  /** It came over a link, and `env` is that of a login. */
  isLogin?: boolean;
  listener?: Listener;
  /** Aborts when the client goes. */
  signal: AbortSignal;
}

/** What a handler works with. */
export interface Call<M extends Method> extends Streams<ItemOf<M>> {
  daemon: Daemon;
  connection: Connection;
  /** Who is asking. The request's rule has let them in. */
  by: (typeof RULES)[M]['who'][number] extends PrincipalKind | 'web' ? Principal : Caller;
  /** Tells the caller of something that the answer leaves out. */
  warn: (text: string) => void;
}

export type Handlers<M extends Method> = {
  [Each in M]: (request: Request<Each>, call: Call<Each>) => Results[Each] | Promise<Results[Each]>;
};

/**
 * Only a person lends an agent their shell. The alert command has the variables of whichever command came last, and the
 * web page those of its server.
 */
export function shellOf(call: { by: Caller; connection: Connection }): Shell | undefined {
  const { env, cwd, isLogin } = call.connection;
  return isPresent(call) && kindOf(call.by) !== 'web' ? { env, cwd, isLogin } : undefined;
}

/** A person, and not their alert command. */
export function isPresent({ by, connection }: { by: Caller; connection: Connection }): boolean {
  return by.kind === 'person' && !connection.signs?.unattended;
}
