import { expect, test } from "vitest";
import { closest } from "../../src/core/values/closest.ts";

test.each([
  ["ana  RUÍZ.", "Ana Ruiz"],
  ["Anna Ruis", "Ana Ruiz"],
  ["Ana Ruiz", "Ana María Ruiz"],
  ["Ana Ruiz", "Ana Ruiz López"],
  ["Ana María Ruiz López", "Ana Ruiz"],
  ["Ana María Ruiz", "Ana Ruiz López"],
  ["John F Kennedy", "John Fitzgerald Kennedy"],
  ["Jon Smyth", "John Smith"],
  ["Steven Clarke", "Stephen Clark"],
  ["Kathryn Meyer", "Catherine Meier"],
  ["Sara Oneal", "Sarah O'Neil"],
  ["Mary Anne Philips", "Maryann Phillips"],
  ["Maria Delacrus", "María de la Cruz"],
  ["Ximena Basquez", "Jimena Vázquez"],
  ["Jeffrey Gonzales", "Geoffrey González"],
  ["Anna Ruiz", "ANA RUIZ"],
  ["7849", "Ana Ruiz"],
  ["68639", "José Núñez"],
  ["2789", "María de la Cruz"],
  ["33522789", "María de la Cruz"],
  ["hxd 40", "HXD-40"],
  ["HXB", "HXD"],
  ["AB-150", "AB-115"],
  ["NS0123", "MSO123"],
  ["AB1243", "AB1234"],
  ["AB123", "AB1234"],
])("%s finds %s", (heard, known) => {
  expect(closest(heard, ["Luis Ortega", known, "ZZ-999"])).toEqual([known]);
});

test.each([
  ["Ana", "Ana Ruiz"],
  ["Ruiz", "Ana Ruiz"],
  ["Ana Diaz", "Ana Ruiz"],
  ["Ana María", "Ana María Ruiz"],
  ["Ana R", "Ana Ruiz"],
  ["Ruiz López", "Ana Ruiz López"],
  ["Ana Ruiz Díaz", "Ana Ruiz López"],
  ["Ana María Ruiz", "Ana Isabel Ruiz"],
  ["Ana García Ruiz", "Ana Ruiz López"],
  ["Mario Ruiz", "María Ruiz"],
  ["Daniel Ruiz", "Danielle Ruiz"],
  ["Juan Ruiz", "Joan Ruiz"],
  ["Ana Hernández", "Ana Fernández"],
  ["John Smith Jr", "John Smith Sr"],
  ["262", "Ana Ruiz"],
  ["784", "Ana Ruiz"],
  ["33", "María de la Cruz"],
  ["HXR", "HXD"],
  ["AB1299", "AB1234"],
  ["", "Ana Ruiz"],
  ["?", "!"],
])("%s does not find %s", (heard, known) => {
  expect(closest(heard, [known])).toEqual([]);
});

test("an exact match wins alone, and ties are all given", () => {
  expect(closest("Ana Ruiz", ["Anna Ruiz", "Ana Ruiz"])).toEqual(["Ana Ruiz"]);
  expect(closest("Anna Ruis", ["Ana Ruiz", "Anna Ruiz", "Ana Diaz"])).toEqual(["Anna Ruiz", "Ana Ruiz"]);
  expect(closest("HXP40", ["HXD40", "HXB40", "HXR40"])).toEqual(["HXD40", "HXB40"]);
});

// No two in a list are spellings of one name. Look-alikes are included on purpose.
const GIVEN = `James John Robert Michael William David Richard Joseph Thomas Charles Christopher Daniel Matthew Anthony
  Mark Donald Ronald Steven Paul Andrew Joshua Kenneth Kevin Brian George Timothy Jason Mason Edward Ryan Jacob Gary
  Eric Larry Harry Justin Dustin Scott Brandon Brendan Samuel Frank Jack Jake Tim Tom Jim Dan Don Aaron Adam Alan Mary
  Patricia Jennifer Linda Elizabeth Barbara Susan Jessica Sarah Karen Lisa Nancy Betty Sandra Ashley Emily Donna Michelle
  Carol Carl Amanda Melissa Laura Lauren Amy Emma Angela Helen Ellen Jane Joan Jean Janet Julie Julia Kristen Kirsten
  Christina Christine Danielle Erica Alexander Alexandra José Juan Juana Luis Luisa Carlos Carla Jorge Pedro Miguel Manuel
  Manuela Francisco Francisca Antonio Antonia Alejandro Alejandra Fernando Fernanda Roberto Alberto Ricardo Eduardo Mario
  María Marta Marina Mariana Ana Eva Rosa Carmen Elena Isabel Lucía Sofía Sonia Paula Pablo Gabriel Gabriela Diego Julio`;
const FAMILY = `Smith Johnson Johnston Williams Brown Jones Miller Davis Davies Wilson Anderson Henderson Thomas Taylor
  Tyler Moore Jackson Martin Morton Lee Thompson White Harris Harrison Clark Lewis Robinson Robertson Roberts Walker Young
  Allen King Wright Scott Hill Hall Green Adams Nelson Baker Barker Parker Campbell Mitchell Carter Porter Phillips Evans
  Turner Edwards Collins Stewart Morris Murphy Cook Rogers Morgan Cooper Peterson Patterson Bailey Reed Kelly Howard Ward
  Wood Woods Watson Bell Nguyen Tran Kim Chen Chan Wang Wong Patel Shah García Rodríguez Martínez Hernández Fernández López
  González Pérez Sánchez Ramírez Torres Flores Rivera Gómez Gámez Díaz Cruz Reyes Morales Ortiz Ortega Gutiérrez Chávez
  Ramos Ruiz Ríos Álvarez Mendoza Méndez Menéndez Meléndez Vázquez Castillo Castro Jiménez Moreno Romero Herrera Medina
  Molina Aguilar Vargas Vega Guzmán Muñoz Núñez Rojas Rosas Soto Silva`;

test("of two names that differ in one word, few are taken for each other", () => {
  const confused = (table, nameOf) => {
    const words = table.split(/\s+/);
    const pairs = words.flatMap((one, at) => words.slice(at + 1).map((other) => [one, other]));
    const taken = pairs.filter(([one, other]) => closest(nameOf(one), [nameOf(other)]).length > 0);
    return { pairs: pairs.length, taken: taken.map((pair) => pair.join("/")) };
  };
  expect(confused(GIVEN, (word) => `${word} Ruiz`)).toMatchInlineSnapshot(`
    {
      "pairs": 9591,
      "taken": [
        "George/Jorge",
        "Helen/Ellen",
        "Alexandra/Alejandra",
        "Marina/Mariana",
      ],
    }
  `);
  expect(confused(FAMILY, (word) => `Ana ${word}`)).toMatchInlineSnapshot(`
    {
      "pairs": 8256,
      "taken": [
        "Davis/Davies",
        "Peterson/Patterson",
        "Gómez/Gámez",
        "Menéndez/Meléndez",
      ],
    }
  `);
});
