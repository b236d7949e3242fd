import { MONTHS as MONTH_NAMES } from "./calendar.ts";
import { fold, setOf } from "./tokens.ts";

/** May stand before or after an answer without being part of it. */
export const FILLERS = setOf(`
  yes yeah yep no ok okay sure right well so um uh er oh hi hello hey sorry please thanks thank actually
  si claro vale bueno pues eh este hola perdon gracias por favor`);

/** Stand in lower case within a name. */
export const PARTICLES = setOf("de del la las los da das do dos di du van von der den ter le al el bin ibn");

export const MONTHS: ReadonlySet<string> = new Set(Object.values(MONTH_NAMES).flat().map(fold));

/** Capitalised in English without being a name. */
export const CAPITALISED = setOf(`
  i im id ive ill ok english spanish monday tuesday wednesday thursday friday saturday sunday`);

/**
 * Everyday words of a phone call, in both languages, as callers mix them. They tell a sentence from a
 * name or an address when the transcript has no capitals. Those that are often names (Will, Bill) are left out.
 */
export const COMMON: ReadonlySet<string> = new Set([
  ...FILLERS,
  ...CAPITALISED,
  ...[...MONTHS].filter((month) => !/^(april|may|june|august|abril|julio)$/.test(month)),
  ...setOf(`
  a an the this that thats these those it its me my mine we our us you your youre he him his she her they
  them their there here what whats when where which who whos why how and or but because if then than as at
  by for from in into of off on out over to up with without about after before again back also too very
  really just only still already not nope never none nothing something anything someone anyone everything
  some any all both each other another same more less much many am is are was were be been being isnt wasnt
  do does did dont doesnt didnt have has had havent can cant cannot could would should wont shall must
  want wanted need needed like know think guess mean see say said tell speak speaking talk call calling
  called go going get got give make take put let lets look looking try trying use wait hold help hear
  understand forgot forget remember repeat start stop cancel change move book booking schedule reschedule
  check pay send spell spelled spelt born live work works open close closed find leave come ask
  good great fine bad wrong correct perfect ready done sick ill late early busy free available afraid glad
  happy urgent important new old next last first second third earlier later soon now today tomorrow tonight
  yesterday morning afternoon evening night week month year time hour hours minute moment date birth birthday
  zero one two three four five six seven eight nine ten eleven twelve twenty thirty hundred maybe probably
  appointment appointments account balance question problem emergency information number phone email address
  name doctor nurse patient customer clinic office insurance prescription refill results pain billing payment
  person human operator agent representative mother father son daughter wife husband mom dad
  bye goodbye pardon excuse huh hmm mm mhm ah alright absolutely exactly whatever skip unknown
  el la los las un una unos lo le les se te mi mis tu su sus yo usted ella nos nosotros eso esa ese esto esta
  que quien cual cuales cuando donde como cuanto porque y o pero ni de del al en con sin para sobre desde hasta
  muy mas menos ya aqui tambien solo nada nadie algo alguien todo otro otra mismo ninguno ninguna nunca
  es soy son era estoy estan ser estar hay he ha tengo tiene tienen quiero quisiera queria gustaria necesito
  puedo puede podria llamo llama llamando habla hablo hablar busco voy creo digo diga digame dijo sabe vivo
  hacer pedir saber ver pagar agendar reservar programar cambiar mover cancelar confirmar repetir repita
  espere ayuda entiendo escribe naci nacido nacida nacimiento fecha abren cierran
  bien mal buenos buenas dia dias tardes noches correcto perfecto listo nuevo nueva enfermo enferma seguro
  segura urgente hoy manana ayer tarde noche ahora luego semana mes ano hora horas horario momento vez proximo
  lunes martes miercoles jueves viernes sabado cero uno dos tres cuatro cinco seis siete ocho nueve diez
  cita citas cuenta saldo pregunta problema emergencia informacion numero telefono correo direccion nombre
  apellido doctora medico paciente cliente clinica consulta receta dolor persona operador operadora agente
  madre padre mama papa hijo hija esposo esposa adios acuerdo disculpe mande quizas espanol ingles`),
]);
