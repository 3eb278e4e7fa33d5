// For an ACP agent that tells a failure or its model only in a notification of its own.
import { jsonObject } from '../../protocol/agent.js';
import type { ManifestNotification } from '../../protocol/manifest.js';
import type { AcpProfile } from '../acp/profile.js';
import type { BridgeContext, TurnEnd } from '../bridge.js';

export function followNotification(
  table: ManifestNotification,
  context: Pick<BridgeContext, 'emit'>,
): Pick<AcpProfile, 'clientMeta' | 'notifications' | 'onIdleUpdate' | 'judge'> {
  let failure: TurnEnd | undefined;
  const read = (params: unknown): void => {
    if (valueAt(params, table.unless)) return;
    const name = valueAt(params, table.model);
    if (typeof name === 'string') context.emit({ type: 'model', name });
    failure = failureIn(params, table) ?? failure;
  };
  return {
    clientMeta: table.client_meta,
    notifications: { [table.method]: read },
    // An error between turns is no fault of the next.
    onIdleUpdate: () => (failure = undefined),
    judge(end) {
      const judged = end.outcome === 'completed' ? { ...end, ...failure } : end;
      failure = undefined;
      return judged;
    },
  };
}

function failureIn(params: unknown, table: ManifestNotification): TurnEnd | undefined {
  const error = valueAt(params, table.error);
  if (typeof error !== 'string') return undefined;
  const kind = String(valueAt(params, table.error_kind));
  const limit = table.limit.includes(kind) ? { resetsAt: null } : undefined;
  return { outcome: 'failed', error, limit, login: table.login.includes(kind) };
}

function valueAt(params: unknown, path: string | undefined): unknown {
  return path?.split('.').reduce((value, key) => jsonObject.safeParse(value).data?.[key], params);
}
