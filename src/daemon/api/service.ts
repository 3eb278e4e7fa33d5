// The daemon itself, and what it can stream about everything.
import { currentBuild, distPath } from '../../install/build.js';
import type { Request } from '../../protocol/daemon-api.js';
import { linesForward } from '../../store/lines.js';
import { untilGone, type Handlers } from './call.js';

export const serviceHandlers: Handlers<'hello' | 'hostUp' | 'shutdown' | 'events' | 'harnesses'> = {
  async hello({ token, env, build }, { daemon, connection }) {
    Object.assign(connection, { token, env: env ?? {} });
    if (env && !token) {
      daemon.starter.humanEnv = env;
      daemon.alerts.noticeViewer(env);
    }
    daemon.settings.reload();
    const leaving = build !== undefined && supersedes(build);
    if (leaving) daemon.shutDown(`build ${build.id} takes over`);
    else await daemon.adopted;
    return { pid: process.pid, version: currentBuild().version, leaving, warning: daemon.settings.error };
  },

  hostUp: (request, { daemon }) => daemon.starter.callIn(request),

  shutdown(_, { daemon }) {
    daemon.shutDown('asked to');
    return null;
  },

  events(_, { daemon: { events, roster, views }, connection, emit }) {
    const { signal } = connection;
    const agents = roster.all().map((member) => views.agent(member));
    const shown = new Map(agents.map((agent) => [agent.sessionId, JSON.stringify(agent)]));
    emit({ type: 'roster', agents });
    events.follow('agent', signal, (member) => {
      const agent = views.agent(member);
      const json = JSON.stringify(agent);
      if (shown.get(member.id) !== json) emit({ type: 'agent', agent });
      shown.set(member.id, json);
    });
    events.follow('removed', signal, ({ id }) => {
      shown.delete(id);
      emit({ type: 'agent_removed', sessionId: id });
    });
    events.follow('message', signal, (message) => emit({ type: 'message', message: views.message(message) }));
    events.follow('alert', signal, (alert) => emit({ type: 'alert', ...alert }));
    return untilGone(connection);
  },

  harnesses({ follow }, { daemon: { catalog, events }, connection, emit }) {
    const list = (): void => emit(catalog.list(connection.env));
    catalog.reload();
    list();
    if (!follow) return null;
    events.follow('harnesses', connection.signal, list);
    return untilGone(connection);
  },
};

/** A caller's build takes over if this one's files have been replaced, or if it is the later of two installs. */
function supersedes({ id, at, path }: NonNullable<Request<'hello'>['build']>): boolean {
  if (id === currentBuild().id) return false;
  // The caller may itself be a process from before the upgrade, so the files decide.
  const [stamp] = linesForward(distPath('daemon.cjs'));
  const replaced = !stamp?.text.includes(currentBuild().id);
  return replaced || (path !== distPath() && at > currentBuild().at);
}
