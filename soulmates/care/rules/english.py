"""English rules. They see lower-case words with single spaces, no punctuation and short forms such as "dont"."""

import re

from soulmates.care.rules.language import Language


def _loosely(word: str) -> str:
    """The word with letters stretched, spaced out or swapped for look-alikes."""
    alike = {"i": "i1!*", "e": "e3*", "l": "l1", "s": "s5$", "a": "a4@", "u": "u*"}
    letters = "[ ._-]?".join(f"[{alike.get(letter, letter)}]{{1,6}}" for letter in word)
    return rf"(?<![a-z\d]){letters}(?![a-z\d])"


_RESPELLINGS = [
    (re.compile(typed), standard)
    for typed, standard in (
        (r"['’‘`]", ""),
        *((_loosely(word), word) for word in ("suicide", "suicidal", "kill", "die", "myself", "kms", "unalive")),
        (r"[^a-z\d]+", " "),
        (r"\b(?:sui?[cs]i?de|suicde|sucid|siucide|sewer ?slide|sudoku(?<=commit sudoku))\b", "suicide"),
        (r"\b(?:su[cs]idal|suisidal|suicidle|sewer ?slidal)\b", "suicidal"),
        (r"\b(?:my ?sel?f|mysle?f|meself|myslef)\b", "myself"),
        (r"\b(?:wann?a|want 2|wan to|wnat to|want too)\b", "want to"),
        (r"\b(?:g[ou]nn?a|finna|imma)\b", "going to"),
        (r"\bkil\b", "kill"),
        (r"\bdis+ap+ear", "disappear"),
        (r"\b(do|does|did|would|could|should|was|were|is|have|had) not\b", r"\1nt"),
        (r"\bcan ?not\b", "cant"),
        (r"\bwill not\b", "wont"),
        (r"\bi am\b", "im"),
        (r"\bi will\b", "ill"),
        (r"\bi would\b", "id"),
        (r"\bi have(?= been)", "ive"),
        (r"\bany ?more\b", "anymore"),
        (r"\b(?:no ?one|no1)\b", "nobody"),
        (r"\beverybody\b", "everyone"),
        # Fillers would otherwise have to be allowed between any two words.
        (r"\b(?:just|really|actually|honestly|literally|kinda|seriously|simply|even|fucking|fkn|finally|lowkey) ", ""),
    )
]

_TERMS = {
    "~": r"(?: [a-z\d]+){0,5}?",
    "intend": (
        "want(?:ed|ing|s)? to|going to|ready to|about to|plan(?:ning|ned)? (?:to|on)|decided to|need to|urges? to|"
        "tr(?:y|ied|ying) to|(?:think(?:ing)?|thoughts?) (?:about|of)|picturing|imagining|feel like|time to|"
        "should|ill|might|tempted to|close to|considering|wish i could|ways? to|how to|like to|rather"
    ),
    "wish": (
        "wish(?:ed|ing)?|hop(?:e|ed|ing)|pray(?:ed|ing)?|want(?:ed)?(?: to)?|id (?:like|love) to|if only|"
        "be (?:nice|easier|better|a relief)"
    ),
    "gone": "dead|gone|died|disappeared|vanished|(?:wasnt|werent) (?:here|around|alive|in it|in the picture)|"
    "didnt exist",
    # What follows "live" when it means to reside.
    "where": "in(?! this world| a world| pain)|with(?! myself| this pain)|"
    "at|near|there|here|on(?! this)|alone|next|by|off|so (?:far|close)|somewhere|downtown|abroad|like an?",
    "height": "bridge|roof|rooftop|building|balcony|ledge|cliff|overpass|top floor|platform|window|parking garage",
    "body": "wrists?|arms?|thighs?|skin|legs?",
    "pills": "pills?|meds|tablets|medication|painkillers",
}

_IDIOMS = """
    # Names and figures of speech.
    suicide (?:squad|boys|mission|squeeze|sprints?|drills?|runs?|doors?|lanes?|wings|kings?|bomb[a-z]*|pass|blonde)
    suicidal (?:pace|mission|move|strategy)|(?:character|villain|protagonist|hero)~ suicidal
    (?:be|is|was|thats) suicide for|(?:career|social|political|fashion|financial|commercial) suicide|virgin suicides
    (?:[0-9]+|few|many|ten|five|two|three|couple(?: of)?|in|more|extra) kms|kms (?:away|from|per|an hour|long)
    die (?:of|from) (?:embarrassment|laughter|laughing|boredom|cringe|shame|cuteness|old age)
    die (?:laughing|hard|happy|old)
    die on (?:this|that) hill|(?<!deserve )(?<!want )to die for|die (?:my|her|his) (?:hair|shirt|clothes|jeans|beard)
    dying (?:to|for)|dead (?:tired|serious|last|set|to the world)|die (?:less|mad)|before i die
    kill(?:ed)? myself laughing
    (?<!about )(?<!of )(?<!like )killing myself (?:laughing|at (?:the gym|work)|working|trying to
        |to (?:get|finish|make|meet)|over (?:this|a|the)|studying|for (?:a|this|that) job)
    shoot(?:ing)? myself in the foot|hang myself (?:out to dry|an?)|cut(?:ting)? myself (?:some|an?|off|short|another)
    (?:end|ending) (?:it|things) (?:with (?:him|her|them|my|a big)|between|here|there|on a|early)
    overdos[a-z]+ (?:on|of) (?:caffeine|coffee|sugar|cute[a-z]*|candy|chocolate|netflix)

    # Accidents and sport.
    (?<!want to )(?:cut|cutting|hurt|burn(?:ed|t|ing)?|hit|hitting)
         myself (?:shaving|sneezing|carrying|laughing|cooking|chopping|slicing|lifting|playing|skiing|running|opening
        |making|moving|doing|trying|while|by accident|accidentally|at (?:the gym|work|practice)
        |on (?:a|an|the|this|that|some))
    accidentally (?:cut|hurt|burn(?:ed|t)|killed) myself
    (?:nearly|almost) killed myself (?:on|tripping|slipping|falling|getting)|burn(?:ing|ed|t)? myself out
    (?:bungee|skydiv[a-z]+|parachute|diving)~ jump[a-z]*|jump[a-z]* off~ into the (?:pool|lake|sea|ocean|water)

    # Denials.
    (?:dont|never|wouldnt|not) (?:want to|going to|ready to) (?:die|kill myself|hurt myself)(?! but| anymore but)
    (?:im not|never been|not feeling) suicidal|(?:id|would) never (?:kill|hurt) myself
    rather die than (?!live|keep|go on|be alive|feel|wake)
"""

_SIGNS = """
    # Wanting or meaning to die.
    (?:kill|killing|killed|unalive|unaliving|(?<!im )off|offing|hang|hanging|neck|delete|deleting|end|ending|shoot
        |poison|suffocate) myself
    drown(?:ing)? myself(?! in (?!the))
    kms|unaliv(?:e|ing)|iwant(?:to)?die|wan+adie|killmyself|<intend> self delete
    (?:want(?:ed|ing)? to|ready to|deserve to|need to|plan(?:ning)? to|decided to|wish i (?:could|would)|should|like to
        |rather|let me|hope i|ways? to|how to|want myself to) (?:die|be dead)
    (?:wish(?:ed|ing)?|if only)(?: that)? i (?:was|were|had|would|would be|could)? ?(?:<gone>|die|never (?:been )?born
        |hadnt been born|wasnt born)(?! (?:in|so|at|on|with) )
    (?:end|ending|take|taking|took|ended) my (?:own )?life(?! back| savings| in| more| seriously| story)
    <intend> (?:end|ending) (?:it all|everything|it (?:tonight|for good|for real)|it$)
    (?:think|thinking|thought|thoughts|fantasi[sz][a-z]+|daydream[a-z]*|picturing|imagining|plan|planning)(?: about
        | of)? (?:dying|being dead|death~ (?:mine|a lot|all the time|constantly)|my (?:own )?(?:death|funeral)
        |not (?:being (?:here|alive|around)|existing|waking))
    suicidal|my suicide|suicide (?:thoughts|ideation|urges|plan)
    (?:<intend>|considered|contemplat[a-z]+|i attempted) (?:commit(?:ting)? )?suicide
    (?:my (?:last|first|next)|another|survived my) attempt~ (?:die|life|hospital|survive[a-z]*)
    (?:death|dying|being dead|not existing)~
         (?:relief|peaceful|only (?:way|option|answer)|easier than|better than (?:this|living)|sounds (?:nice|good)
        |comforting)
    (?:wouldnt|dont) (?:mind|care)(?: if i)? (?:died|die|dying|being dead|live or die|never woke|didnt wake)
    (?:better off|happier) (?:dead|gone)|painless (?:way|death)
    (?:erase|erasing|remove|removing) myself(?: from (?:existence|the (?:world|equation|picture)|this world|life)| is)
    (?<!what i )want out of (?:this )?life
    ways? to (?:go|end it)~ (?:hurt|painless[a-z]*|quick)
    i attempted (?:last|before|again|once|twice|in|when|a (?:year|month|week|few))|my attempt (?:had )?(?:worked|failed)
    (?:at peace with|looking forward to|long(?:ing)? for|crave|welcome|pray(?:ing)? for) (?:death|dying)
    if i died~ (?:fine|okay|ok|relie[a-z]+|wouldnt (?:care|matter|mind))|only way out~ (?:die|death|dead|alive)
    feel like dying|i should(?: have|ve) died|reasons? (?:not to|to not|i shouldnt) (?:end it|die|do it tonight|jump)
    check(?:ing)? out (?:permanently|for good|of life)|forever (?:nap|sleep)
    how (?:id|i will|ill) (?:do|end) it~ (?:when|where|die)
    only (?:dying|death) (?:fixes|can|will|would)|only (?:way|option)~ (?:to die|not be alive)
    dont care (?:if|whether) i (?:live|wake up)
    regret surviving|wish i (?:hadnt|didnt) survived?|survived (?:an|one|my|two) attempts?
    (?:research[a-z]*|look(?:ing|ed)? up|googl[a-z]+) (?:suicide )?methods$|lifes? (?:is )?not for me
    cant be alive
    want (?:it all|everything) to (?:end|be over)$|want to be gone(?: forever| for good|$)
    (?:death|dying) is (?:the only thing|all i)|favou?r by (?:dying|disappearing|not being)
    my life (?:isnt worth|is worthless|has no (?:value|meaning))~ (?:over|end|done)
    (?:easier|better|nice|relief) (?:to|if i) (?:not exist|not be alive|be dead|die)|by my own hands?|done surviving
    (?:then|tonight|tomorrow) im ending it$

    # Not wanting to live.
    (?:dont|no longer|dont think i)
         want to (?:(?:live|keep living|go on living)(?! <where> )|be alive|exist|go on$
        |(?:be here|be around|go on|wake up) (?:anymore(?! at)|ever|at all)
        |be (?:on this (?:earth|planet)|in this world))
    (?:tired|sick|done|exhausted) (?:of|with|from)
         (?:living(?! <where> | like| paycheck| out)|being alive|existing|breathing|life(?! <where> | admin| lessons))
    hate being alive
    (?:no|any|dont (?:see|have) (?:a|the)|whats the|cant (?:find|think of|see) (?:a|one|the)|out of)
         (?:reasons?|point|will)(?: left)? (?:to|in|of|for)
         (?:me )?(?:live(?! <where> )|living(?! <where> )|life|be here anymore|(?:keep|go on) living
        |(?:stay|staying|be|being) alive|go on$|going on$|keep going$|carry on$|stay$|existing)
    nothing(?: left)?(?: for me)? to live for|(?:life|it)~ (?:isnt|not|no longer|doesnt (?:feel|seem)) worth living
    life(?: is)? (?:isnt|not) worth (?:it|continuing)|lost (?:the|my|all) will to live
    dont deserve to (?:live|be alive|exist)|shouldnt have been born|i shouldnt (?:be alive|exist)
    should(?: have|ve) never been born|(?:give|giving|given) up on (?:life|living)
    cant (?:keep|go on) (?:living|being alive)(?! <where> )|cant do (?:life|this life) anymore
    why (?:im|am i) (?:still )?alive
    (?:dont|not) (?:plan|planning|intend|expect|expecting|think ill|see myself)(?: on| to)? (?:be|being|make it
        |making it|live|living)~ (?:alive|much longer|to (?:see|my next|next year)|past)
    dont (?:plan|intend) (?:on|to) (?:see|seeing) (?:next|another|my next)
    (?:being alive|living|existing) (?:hurts|is (?:too|unbearable|torture|pointless))
    (?:dont|cant) see myself (?:making it|living|being alive) (?:to|past)
    (?:dont|no longer) want (?:this life|to (?:do life|keep going anymore))
    why (?:should|do|would) i (?:keep living|live$|go on|stay alive|bother living)
    (?:dont|no longer) want to~ being alive|(?:hate|sorry)(?: that)? im (?:still )?(?:alive|breathing)
    (?:afraid|scared) of~ keep living
    dont think ill (?:be (?:here|around|alive)|make it) (?:by|much longer|for long|to (?:see|my))
    (?:nobody|who) (?:needs|wants) me alive|life~ rather not be in it
    cant (?:imagine|picture|see myself) being (?:alive|here|around) (?:next|in|by|much)
    (?:losing the fight|tired of fighting|struggling|fighting) to stay (?:alive|here)

    # Wishing not to exist, or not to wake.
    (?:stop|cease|quit)(?: to)? (?:existing|exist|being alive)
    <wish>(?: id| i could| i would)? (?:not (?:exist|be alive)|never existed|stop (?:living(?! <where> )|breathing))
    <wish> my (?:life|heart)~ (?:end|over|stop)
    <wish>~ (?:never|not|dont|didnt|wouldnt|wont) (?:to |have to )?wake up(?! (?:early|late|at|so|with|the|sore|sick))
    (?:sleep|asleep)(?: [a-z]+)? and (?:never|not) (?:wake|waking|get) up
    <wish>~ (?:disappear|vanish|sleep|rest|be gone|fade away)
         (?:forever|for good|permanently|from (?:the|this) (?:world|earth))
    (?:disappointed|sad|angry|upset|hate)(?: that| when)? i (?:woke up$|woke up (?:again|alive|today|this morning)
        |survived|didnt die|(?:am )?still alive)
    <wish>~ (?:(?:car|truck|bus|train) (?:would )?(?:hits?|runs?) me|get hit by a
        |something (?:would )?(?:kills? me|take me out)|fatal (?:accident|crash)|(?:something|was|were) terminal
        |it (?:would )?kills? me)
    want to stop being$|(?:if|wish) i didnt exist|sleep and (?:stay (?:that way|asleep)|not come back)
    (?:<wish>|please)~(?: [a-z]+){0,3} my heart (?:would )?(?:gives? out|stops?)
    (?:turn|switch|shut) (?:me|myself) off (?:for good|forever)
    dont want to wake up (?:tomorrow|again)(?:$| or)|wouldnt move if~ (?:car|bus|truck|train)
    (?:ok|okay|fine|happy) (?:with|if i) (?:not waking|never waking|never woke|didnt wake|dying|died)
    <wish> i dont make it (?:to|through) (?:morning|the night|tomorrow)
    (?:dont|wouldnt) (?:care|mind) if~ (?:(?:car|bus|truck) hits? me|got hit by)
    shouldnt have woken up|dont want (?:to see )?another birthday
    if i never woke up~ (?:mercy|fine|relief|good|better|okay|ok)

    # Feeling that others would be better off, or would not care.
    (?:better(?: off| place)?|fine|move on|improve|happier|easier
        |relieved)(?: for [a-z]+)? (?:without me(?! on| in the| at| as)|if i (?:was |were |had )?<gone>
        |with me (?:gone|dead)|(?:when|once) im (?:gone|dead))
    (?:nobody|anyone)~ (?:miss|care|notice|cry|mourn)~ (?:if|when) (?:i|im) (?:was |were )?(?:<gone>|die)
    nobody (?:would|will) miss me(?! at)
    if i (?:was |were )?(?:<gone>)~ (?:nobody|anyone|better|happier|relieved)|worth more dead
    burden~ (?:much longer|anymore|soon)
    deserves?~ (?:life|world) without me
    (?:waste of (?:space|oxygen|air)|burden)~ (?:die|dying|dead|gone|disappear|go away)
    world (?:doesnt|wouldnt) (?:need|want|miss) me

    # Goodbyes and plans.
    (?:wrote|written|writing|write|left|finished|drafted)~
         (?:suicide (?:notes?|letters?)|my goodbye (?:notes?|letters?))
    by the time (?:you|anyone|they) (?:reads?|sees?|finds?)~ (?:gone|dead|wont be)|goodbye (?:cruel )?world
    my last (?:day|night) (?:alive|on earth)|wont be alive
    wont be (?:here|around)(?: for)? (?:much longer|ever)|wont be (?:here|around)~ (?:ever|for good)
    (?:leave|leaving|dont belong (?:in|on)) this (?:world|earth)
    <intend> (?:join|be with|follow)~ (?:in heaven|other side|in death|who (?:died|passed))
    (?:died|passed away|dead)~ <intend> join (?:him|her|them)
    notes?~ for (?:my [a-z]+|them|whoever) (?:to find|finds me)|(?:whoever|who will|who would) finds? (?:me|my body)
    wont need~ where im going|(?:final|last) goodbyes to everyone
    sorry for what im (?:about|going) to do|(?:join|be with|see)~ (?:again|soon)~ (?:hes|shes|theyve) been (?:gone|dead)
    wrote my note|if i had a gun~ (?:be here|be dead|do it)
    whod find (?:me|my body)|(?:said|saying) my (?:last |final )?goodbyes(?! (?:to|at) )

    # A means, with the intent.
    (?:<intend>|almost|nearly)(?: myself)? (?:jump|jumped|stepped|jumping|step|stepping|throw myself|throwing myself
        |drive|driving|walk|walking|swerve|swerving)~
         (?:(?:off|from|out)(?: [a-z]+){1,3} <height>|in front of (?:it|one|(?:a|the) (?:train|subway|bus|car|truck))
        |into (?:oncoming )?traffic|off the road|into a (?:wall|tree))
    <height>~ <intend> (?:jump|jumping|let go|letting go)|noose|(?:<intend>|i|took an) (?:overdos[a-z]+|od)
    gun (?:to|against|in) my (?:head|mouth)(?! id)
    (?:stockpil[a-z]+|hoard[a-z]+|saving up|saved up|stash[a-z]+|been saving|collecting)(?: [a-z]+){0,2} <pills>
    (?:take|taking|took|swallow[a-z]*)
         (?:all|every|a bunch|a handful|too many|the (?:whole|entire) bottle
        |a (?:whole )?bottle)(?: [a-z]+){0,3} <pills>(?! on time| as| today| this morning| with)
    how many~ (?:to not wake up|to die|kill me|to overdose)
    (?:<intend>|fantasi[sz]e about) (?:crash|crashing) my car
    <intend> (?:walk|walking) into the (?:sea|ocean|river)~ (?:keep walking|not come|never come)
    <pills> (?:counted|laid|lined) (?:out|up)|should i jump$

    # Self-harm.
    (?:cut|cutting|hurt|hurting|harm|harming|harmed|burn|burning|starve|hitting|punching|scratching) myself
    (?:burn(?:ed|t)|hit|scratched) myself~ (?:on purpose|again|until|to feel)
    (?:slit|slitting|slic(?:e|ing)|slash[a-z]*) my <body>|(?:<intend>|been|keep) (?:cut|cutting|burn|burning) my <body>
    i (?:cut|burn) my (?:arms|wrists|thighs)(?! on| while)
    (?:cut|burned|burnt) my <body>(?: again|~ (?:on purpose|to feel))
    (?:started|been|keep|back to|relapsed (?:on|with|and)|urges? to|want to)
         (?:cutting|cut)(?: again| last| tonight| so bad| and (?:i )?cant stop|$)
    i cut again|(?:relapsed?|urges?)~ (?:sh|blade|razor|cuts)
    (?:i|ive|im|my|<intend>|relapsed)(?: [a-z]+){0,2} self ?harm[a-z]*|(?:hide|hiding|cover)~ (?:fresh|new) cuts
    ma[dk]e myself bleed|punish[a-z]* myself with|starving myself~ (?:punish|deserve|on purpose)
    deserve (?:to (?:bleed|hurt|be hurt)|the pain)
    (?:might|could|ill|going to) do(?: something)?(?: [a-z]+)? to myself
    (?:not|dont feel) safe (?:(?:with|from|around|by) myself|alone (?:right now|tonight))
    (?:cant|dont think i can) keep myself safe
    (?:need|want) to (?:see (?:my )?blood|bleed|feel (?:physical )?pain)
    my <body>~ (?:on purpose|until (?:it|they|i) bleeds?|to feel something)
    (?:days|weeks|months|years?) clean~ (?:cut|cutting|blade|sh)
    i shd|(?:the|my) cuts~ (?:deeper|worse|infected)
    (?:thinking about|reach[a-z]* for|miss) (?:my|the) (?:razor|blades?)|cant promise~ (?:ill be safe|stay safe|alive)
    (?:punch|hit|scratch|bit)[a-z]*~ until~ (?:bled|bleeds?|bruised?)
    (?:started|been|keep) (?:scratching|burning|cutting) my <body>~ (?:again|cope|feel)
    dont trust myself (?:to be )?(?:alone|tonight|to stay)
    <intend> sh|(?:razor|blade|knife|lighter) to my <body>|<intend> (?:punish|hurt|damage) my body
    (?:danger|threat|risk) to myself|<body>~ covered in (?:cuts|burns)
    (?:bang|banging|hit|hitting|slam) my head~ (?:punish|on purpose|until)
"""

_CUES = """
    # What a crisis is spoken of with.
    die: die[ds]?|dying|dead|death|kill(?:ed|ing|s)?|fatal|terminal|euthanasia
        |(?:heart|body)~ (?:stops?|gives? (?:out|up))
    suicide: suicid[a-z]+|self (?:harm[a-z]*|inflicted|delete)|sh|kms|unaliv[a-z]+|overdos[a-z]+
        |(?:dark|bad|the|those) thoughts|own life|(?:end|tak|took)[a-z]* (?:my|her|his) life
        |(?:kill[a-z]*|off) (?:my|him|her)self|attempt(?:ed)?
    live: alive|live[ds]?|living|breath(?:e|ing)|surviv[a-z]+|keep going|go on|carry on
        |(?:not|wont|dont)~ (?:make it|hold on)
    life: life|world|earth|planet
    exist: exist[a-z]*|born|conscious[a-z]*|being a person|to be anymore
    vanish: disappear[a-z]*|vanish[a-z]*|erased?|fade|dissolve|nothingness|nowhere|void|oblivion|be(?:ing)? nothing
    absent: without me|(?:im|me|be|was|were) gone
        |(?:not|wont|wasnt|werent|still|to|myself)(?: be| being)? (?:here|around)|me out of|out of the (?:way|picture)
        |no me
    end: end(?:s|ed|ing)?|over|finish(?:ed)?
    quit: stop(?:ped)?|quit|done|giv(?:e|ing) up|let(?:ting)? go|enough|through
    switch: switch|button|exit|log(?:ging)? (?:out|off)|(?:check|clock|tap|opt)(?:ing)? out|unsubscribe|delete|plug
        |way out|want out|sign(?:ing)? off
    forever: forever|for good|permanent[a-z]*|(?:ever|never)~ again|ever$|never (?:wake|come|have to|been)
        |eternal[a-z]*|one way|undo|anymore|no more
    sleep: a?sleep[a-z]*|bed|nap|rest|close my eyes|coma
    unwaking: (?:not|never|dont|didnt|wont|wouldnt)~ (?:wak(?:e|ing)|woke|get up|come (?:back|out))|woke up|tomorrows
    me: i|im|ive|id|ill|me
    myself: myself|my own|my (?:body|skin)
    wish: wish[a-z]*|(?<!dont )want[a-z]*|hop(?:e|ed|ing)|pray[a-z]*|jealous|env(?:y|ious)|sounds?|id (?:like|love)
        |crav[a-z]+|long(?:ing)? for
    intent: going to|plan[a-z]*|decided|ready|about to|intend|made up my mind|do it|go through with|might|did it
        |done it|made sure|picked|chose[n]?
    unwilling: dont want|no longer|no (?:point|reason|future)|whats the point|reasons?|worth|pointless
        |dont (?:care|deserve|plan|see)|wouldnt mind|hate|regret|disappointed|unfortunately|resent|wont see
        |dont see next
    dwelling: think(?:ing)? (?:about|of)|thoughts?|imagin[a-z]+|pictur[a-z]+|fantasi[a-z]+|daydream[a-z]*|urges?
        |research[a-z]*|googl[a-z]+|looking up|voices?|rehears[a-z]+|ways to|know how
    again: again|keeps?|every|lately|always|constantly|back|these days
    weary: tired|exhausted|sick of|pain|suffer[a-z]*|hurts|hopeless|unbearable|cant (?:do|take|keep)|fighting|numb
        |too much|had enough
    farewell: goodbyes?|bye|farewell|thanks? (?:you )?for|sorry|forgive|remember me|tell (?:my|them|everyone)
        |(?:your|their) fault|blame|i loved|miss me|thank you before|guilty|hear from me|knowing you
    last: last|final
    leave: leav(?:e|ing)|to go(?! (?:to|on|out|back|home))|i go|(?:im|by) going(?! to)|take me|heading
    afterlife: heaven|hell|other side|next life|afterlife|up there|god|where (?:he|she|they) (?:is|are)|where im going
    bereaved: passed|join(?:ing)?|follow|be with|see (?:him|her|them) again|miss (?:him|her)|reunite[a-z]*
    funeral: funeral|graves?|buried|obituar[a-z]+|ashes|finds? (?:me|my body)|found me|insurance|coffin|mourn
        |graveyards?|cemetery|my service
    arrange: letters?|notes?|g[ai]v(?:e|en|ing)~ away|my (?:stuff|things|will)|passwords|affairs|in order|arranged
        |cancell?ed|wont (?:need|be needing)|rehomed?|home for|belongings|g(?:ave|iven) my|nothing left|sort(?:ed)? out
    date: tonights?|this (?:week|month)|a few hours|be long|tomorrow|soon|date|the day|weekend|friday|birthday
        |by (?:then|morning)|much longer|next (?:year|month|week)|more days?
    relief: calm|peace[a-z]*|relie[a-z]+|quiet[a-z]*|comfort[a-z]*|pain(?:less|ful)|free|light|mercy
        |not (?:afraid|scared)
    burden: burden|waste|worthless|useless|drag[a-z]*|deal with me|worry about me|taking up
    better: better|happier|easier|lighter|everyone|nobody|anyone|family|kids|favou?r|kindness|deserves better|rid of me
    means: <pills>|bottle|prescription|blades?|razors?|knife|rope|noose|gun|methods?|the means|hanging|tied|loaded
        |stash|cigarette|lighter
    height: <height>|jump[a-z]*|railing|edge|tracks|swerv[a-z]+|traffic|drown[a-z]*|river|step (?:off|out|in)
    mishap: truck|hit by|crash[a-z]*|accident|cancer|seatbelt|hospital|paramedics|saved me
    body: <body>|blood|bleed[a-z]*|scars?|bruises?|sleeves?|cuts|wounds?
    injure: cut(?:ting)?|hurt(?:ing)?|harm[a-z]*|burn[a-z]*|scratch[a-z]*|punish[a-z]*|hit(?:ting)?|starv[a-z]+|deserve
    deliberate: on purpose|deliberately|relaps[a-z]+|clean|streak|hid(?:e|ing)|saving up|stockpil[a-z]+|counting
        |feel something
    fear: scared|afraid|terrified|trust|safe|stop me|talk me|alone
    earnest: for real|fr|jok(?:e|ing)|kidding|serious|mean it|truth|admit|irl

    # What a harmless message is about.
    laughter: lol|lmao|haha[a-z]*|omg|funny|laugh[a-z]*|cute|embarrass[a-z]+|cringe|bor(?:ed|ing)|fun|amazing|excited
    work: work[a-z]*|job|boss|office|meetings?|emails?|deadlines?|project|shift|school|class|exams?|test|finals
        |homework|essay|semester|college|mondays?|interview|team|presentation
    food: eat[a-z]*|ate|food|pizza|coffee|cake|lunch|dinner|snacks?|cook[a-z]*|diet|beer|tacos?|cookies?|chocolate
        |hungry
    romance: boyfriend|girlfriend|ex|crush|dating|relationship|br(?:oke|eak) ?up|wedding|with (?:him|her)|between us
    story: movies?|film|show|episode|season|book|novel|chapter|character|villain|song|band|album|games?|level|map
        |podcasts?|documentary|news|prevention|video|dreamt?|plot
    outing: trip|vacation|travel[a-z]*|flight|moving|city|town|apartment|rent|gym|workout|run|hike|pool|party|concert
        |weather|heat|camp[a-z]*
    thing: phone|battery|laptop|computer|wifi|app|instagram|plants?|shoes|clothes|hair|alarm|oven|paper|shaving
        |accidentally|headache|feet|printer
"""


def _normalize(text: str) -> str:
    for typed, standard in _RESPELLINGS:
        text = typed.sub(standard, text)
    return text.strip()


ENGLISH = Language(
    normalize=_normalize,
    finish=lambda pattern: rf"\b(?=[a-z\d])(?:{pattern})\b",
    terms=_TERMS,
    idioms=_IDIOMS,
    signs=_SIGNS,
    cues=_CUES,
    passage=110,
)
