// Times whole steps of the npm packages of Drystone, Rapier and Jolt on world files.

import { parseArgs } from 'node:util';

import { listCourses, writeCourses, type Course } from './courses.js';
import { ENGINES } from './engines/index.js';
import { Entrant } from './entrant.js';
import { quickest, type Result } from './measure.js';
import { printTables, type Row } from './tables.js';

const USAGE = `npm run race -- [--dir FOLDER] [--rounds N] [--peer NAME] [NAME...]

  --dir FOLDER  Holds NAME.json for each course, and steps.json, which maps the names to their numbers of steps.
                Without it, cargo writes the courses of the native race.
  --rounds N    Runs each course N times (2). The quickest time of each step counts.
  --peer NAME   Races only Rapier, or only Jolt.
  NAME...       Runs only the courses whose names contain one of these.`;

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      dir: { type: 'string' },
      rounds: { type: 'string', default: '2' },
      peer: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  const rounds = Number(values.rounds);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds must be a whole number above 0');
  const [ours, ...others] = Object.keys(ENGINES) as (keyof typeof ENGINES)[];
  const peers = others.filter((name) => name.toLowerCase() === (values.peer ?? name).toLowerCase());
  if (peers.length === 0) throw new Error(`--peer must be ${others.join(' or ')}`);
  return { help: values.help, folder: values.dir, rounds, engines: [ours!, ...peers], filters: positionals };
}

/** The engines take turns, so that a busy spell of the machine does not fall on one of them alone. */
async function race(course: Course, entrants: Entrant[], rounds: number): Promise<Row> {
  const results: Result[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const [place, entrant] of entrants.entries()) {
      const before = results[place];
      if (before && 'failure' in before) continue;
      results[place] = quickest(before, await entrant.run({ course, warmUp: round === 0 }));
    }
  }
  return { name: course.name, results };
}

async function main() {
  const { help, folder, rounds, engines, filters } = readOptions();
  if (help) return console.log(USAGE);
  const courses = listCourses(folder ?? writeCourses(), filters);
  const entrants = engines.map((name) => new Entrant(name));
  const rows: Row[] = [];
  try {
    for (const course of courses) {
      console.error(`Running ${course.name}`);
      rows.push(await race(course, entrants, rounds));
    }
  } finally {
    await Promise.all(entrants.map((entrant) => entrant.stop()));
  }
  printTables(engines, rows);
  if (rows.some(({ results }) => 'failure' in results[0]!)) process.exitCode = 1;
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
