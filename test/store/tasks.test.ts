import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { paths } from '../../src/install/home.js';
import { storedTask } from '../../src/protocol/stored-task.js';
import { listDamaged } from '../../src/store/damaged.js';
import { TaskFile } from '../../src/store/tasks.js';
import { scratchDirectory } from '../support/scratch.js';

function fileWith(amount: number) {
  const home = scratchDirectory();
  const file = new TaskFile(home);
  file.saveOrigin({
    directory: '/r',
    repository: '/r',
    common: '/r/.git',
    home,
    head: '',
    team: {},
    shellEnv: {},
    shellNames: [],
  });
  const common = { mark: 'm', text: 'x', title: 'x', harness: 'x', origin: '/r', into: 'main', addedAt: '', since: '' };
  for (let added = 0; added < amount; added++)
    file.add(
      storedTask.parse({
        ...common,
        id: file.nextId,
        addedBy: { id: 'human', label: 'human' },
        state: 'queued',
        later: 1,
      }),
    );
  return { home, file, path: paths.taskFile(home) };
}

test('changes, and keys of a later release, survive being written afresh', () => {
  const { home, file, path } = fileWith(1);
  file.notePassed('tree');
  for (let attempts = 1; attempts <= 6000; attempts++)
    file.update([[file.tasks.get('t_1')!, { attempts }]], { sync: false });
  const again = new TaskFile(home);
  expect([again.tasks.get('t_1'), again.hasPassed('tree')]).toMatchObject([{ attempts: 6000, later: 1 }, true]);
  expect(readFileSync(path, 'utf8').split('\n').length).toBeLessThan(2000);
});

test('a torn last line is no damage, and changes neither of its tasks', () => {
  const { home, path } = fileWith(2);
  appendFileSync(path, '{"tasks":{"t_1":{"state":"landed"},"t_2":{"sta');
  expect([new TaskFile(home).tasks.get('t_1')!.state, listDamaged(home)]).toEqual(['queued', []]);
});

test('a damaged task is set aside, and the others open', () => {
  const { home, path } = fileWith(3);
  writeFileSync(path, readFileSync(path, 'utf8').replace('{"tasks":{"t_2"', 'garbage'));
  const file = new TaskFile(home);
  expect([[...file.tasks.keys()], file.nextId]).toEqual([['t_1', 't_3'], 't_4']);
  expect(readFileSync(listDamaged(home)[0]!, 'utf8')).toContain('garbage');
});

test('a later format is refused, untouched', () => {
  const { home, path } = fileWith(1);
  writeFileSync(path, '{"format":2}\n');
  expect(() => new TaskFile(home)).toThrow(/has format 2/);
});
