import { execa } from 'execa';
import * as z from 'zod';
import { maybe } from '../shared/lenient.js';
import type { Sighting, Suspect } from '../sighting.js';
import { split, SUBCOMMANDS } from './argv.js';
import type { Store } from './sighting/identify.js';
import { sightTui, type Installed } from './sighting/tui.js';

const QUERY_MS = 30_000;

const sessions = z.array(
  z.object({
    id: z.string().regex(/^[\w-]+$/),
    title: z.string(),
    directory: z.string(),
    busySince: maybe(z.number()),
  }),
);
const parts = z.array(z.object({ id: z.string(), text: z.string().catch('') }));

const SESSIONS = `
  select id, title, directory,
    (select case when data ->> 'role' = 'assistant' and data ->> '$.time.completed' is null then time_created end
      from message where session_id = session.id order by time_created desc, id desc limit 1) as busySince
  from session where parent_id is null order by time_updated desc`;

export function sight(suspect: Suspect): Promise<Sighting | undefined> {
  return sightTui(suspect, {
    split,
    subcommands: SUBCOMMANDS,
    runsTurns: () => true,
    withStore: (installed, use) => use(storeOf(installed)),
  });
}

function storeOf({ program, cwd, env }: Installed): Store {
  async function query(sql: string): Promise<unknown> {
    const options = { cwd, env, extendEnv: false, reject: false, stdin: 'ignore', timeout: QUERY_MS } as const;
    const { failed, stdout, stderr, shortMessage } = await execa(program, ['db', '--format', 'json', sql], options);
    if (failed) throw new Error(stderr?.trim() || shortMessage?.split(':')[0]);
    return JSON.parse(stdout);
  }
  return {
    list: async () => sessions.parse(await query(SESSIONS)),
    async texts(ids) {
      const found = parts.parse(
        await query(`
          select session_id as id, data ->> 'text' as text from part
          where session_id in ('${ids.join("', '")}') and data ->> 'type' = 'text' and data ->> 'synthetic' is not 1
          order by part.message_id, part.id`),
      );
      return ids.map((id) => found.filter((part) => part.id === id).map(({ text }) => text));
    },
  };
}
