import { expect, test } from 'vitest';
import { doing, shell, submit } from '../e2e/tasks/desk.js';
import { Site } from './site.js';
import { button, card, field, go, gone, heading, press, receipt, sees } from './visit.js';

const site = new Site();

async function reviewed(id: string, before?: string) {
  const commit = async () => {
    const task = await site.nexus.task(id);
    return task.state === 'review' && task.commit !== before ? task.commit : null;
  };
  await expect.poll(commit).not.toBeNull();
  return (await commit())!;
}

test('a task is added, read with its check, commented on and landed', async () => {
  const page = await site.open();
  await page.getByRole('link', { name: 'Add a task' }).tap();
  await field(page).fill(doing('Set the price', 'echo ten > price'));
  await press(page, 'Add the task');
  await receipt(page, 'Added t_1.');
  await card(page, 'Set the price').getByRole('link', { name: 'Review' }).tap();
  await heading(page, 'Set the price').waitFor();
  await sees(page, '+ten');
  await sees(page, 'The check passed');
  await page.getByText('The check’s output').tap();
  await sees(page, 'All is well.');

  const first = await reviewed('t_1');
  await press(page, 'Comment');
  await field(page, 'Comment').fill(`${shell('echo eleven > price')} ${submit()}`);
  await press(page, 'Send');
  const second = await reviewed('t_1', first);
  // The page may have read the work between the two commits, and so have to be asked twice.
  await expect
    .poll(async () => {
      if (await button(page, 'Show the latest').count()) await press(page, 'Show the latest');
      return button(page, 'Land…').count();
    })
    .toBe(1);
  await sees(page, '+eleven');
  await press(page, 'Land…');
  await press(page, `Land ${second.slice(0, 7)} on main`);

  await receipt(page, 't_1 has landed on main');
  expect(await site.git('show', 'main:price')).toBe('eleven');
});

test('a commit that is replaced while it is on screen does not land, and neither does the new one', async () => {
  const { id } = await site.addTask(doing('Set the tax', 'echo low > tax'));
  const first = await reviewed(id);
  const page = await site.open();
  await go(page, `task=${id}`);
  await press(page, 'Land…');
  const land = button(page, `Land ${first.slice(0, 7)} on main`);
  // The tap is on its way while the author submits again.
  await page.route('**/api/land', async (route) => {
    await replaced;
    await route.continue();
  });
  const replaced = page
    .waitForRequest('**/api/land')
    .then(() => site.nexus.ask(id, `${shell('echo high > tax')} ${submit()}`))
    .then(() => reviewed(id, first));
  await press(page, `Land ${first.slice(0, 7)} on main`);

  await receipt(page, 'not at');
  await gone(land);
  await sees(page, 'This is no longer the latest.');
  await sees(page, '+low');
  expect(await button(page, /^Land/).count()).toBe(0);
  expect(await site.nexus.task(id)).toMatchObject({ state: 'review', commit: await replaced });
  expect(await site.git('ls-tree', 'main', 'tax')).toBe('');
});
