import { randomInt } from 'node:crypto';

/** Nobody takes these for a person's name, no page has them as words, and a form's checks still accept them. */
const FIRST_NAMES = ['Testina', 'Testovar', 'Mockbert', 'Mockella', 'Samplina', 'Examplo', 'Fictia', 'Dummybert'];
const LAST_NAMES = ['Madeupson', 'Notrealson', 'Placeholderson', 'Pretendington', 'Standinson', 'Imaginaryson'];
const YOUNGEST = 25;
const OLDEST = 65;
const YEAR_MS = 365.25 * 86_400_000;

function anyOf(words: string[]): string {
  return words[randomInt(words.length)] as string;
}

/** What a sign-up form asks for, all of it plainly fictional. */
export function madeUpDetails(): Record<string, string> {
  const born = new Date(Date.now() - YOUNGEST * YEAR_MS - randomInt((OLDEST - YOUNGEST) * YEAR_MS));
  return {
    firstName: anyOf(FIRST_NAMES),
    lastName: anyOf(LAST_NAMES),
    // North America keeps 555-0100 to 555-0199 for fiction.
    phone: `+1 202-555-0${randomInt(100, 200)}`,
    birthDate: born.toISOString().slice(0, 10),
    street: `${randomInt(100, 1000)} Example Street`,
    city: 'Exampleville',
    state: 'New York',
    postcode: '12345',
    country: 'United States',
  };
}
