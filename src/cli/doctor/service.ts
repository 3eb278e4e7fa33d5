import { existsSync } from 'node:fs';
import { findService } from '../../install/service.js';
import { serviceLine } from '../../ui/daemon.js';
import type { Finding } from '../../ui/findings.js';
import { ok, warning } from './finding.js';

/** Nothing, unless one is installed. */
export function checkLoginService(home: string, env: NodeJS.ProcessEnv): Finding[] {
  const service = findService(home, env);
  if (!service) return [];
  const gone = [service.node, service.nexus].find((path) => !existsSync(path));
  if (gone === undefined) return [ok('service', serviceLine(service))];
  const again = `Run "nexus daemon install${service.restore ? ' --restore' : ''}" again.`;
  return [warning('service', `${service.file} runs ${gone}, which has gone.`, again)];
}
