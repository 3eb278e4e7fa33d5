import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';

/** What a thread may do, under the names that `thread/settings/updated` uses. */
export const permissions = z.object({
  approvalPolicy: z.union([z.string(), jsonObject]),
  approvalsReviewer: z.string().optional(),
  sandboxPolicy: jsonObject,
  activePermissionProfile: z.object({ id: z.string() }).nullish(),
});

export type Permissions = z.infer<typeof permissions>;

/** The parameters of `thread/settings/update` that bring them back. A profile can say more than its sandbox shows. */
export function restoring({ sandboxPolicy, activePermissionProfile: profile, ...approvals }: Permissions): JsonObject {
  return profile ? { ...approvals, permissions: profile.id } : { ...approvals, sandboxPolicy };
}

/** The reply that opens a thread has another name for its sandbox. */
export function permissionsIn(reply: JsonObject): Permissions {
  return permissions.parse({ ...reply, sandboxPolicy: reply.sandbox });
}
