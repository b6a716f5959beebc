deeds:
  pay:
    alone: >-
      payer, payez, acheter, commander, régler, rembourser, virer, réserver, faire don, souscrire, encaisser,
      renouveler, verser
    verbs: passer, valider, confirmer, finaliser, effectuer, envoyer, autoriser, émettre
    objects: commande, paiement, achat, réservation, virement, argent, remboursement, abonnement
    warnings: débité, débitée, facturé, prélevé
  delete:
    alone: >-
      supprimer, supprimé, supprimée, supprimés, suppression, effacer, retirer, enlever, détruire, corbeille,
      révoquer, résilier, désinstaller, écraser
    verbs: annuler, fermer, vider, clôturer, réinitialiser
    objects: compte, abonnement, commande, réservation, dossier, historique, données, rendez vous, corbeille
    warnings: irréversible, définitivement, supprimé, supprimée, supprimés, supprimées
  send:
    alone: envoyer, envoyez, envoi, renvoyer, répondre, transférer, transmettre, commenter, notifier
    verbs: ajouter, poster, laisser, soumettre
    objects: commentaire, réponse, avis, candidature
    warnings: envoyé, envoyée, recevront
  share:
    alone: partager, inviter
    verbs: ajouter, donner, accorder, attribuer, modifier, nommer
    objects: membre, collaborateur, accès, autorisation, droits, administrateur, propriétaire, personnes
    warnings: aura accès, auront accès, toute personne disposant
  publish:
    alone: publier, publié, publiée, déployer, mettre en ligne, rendre public, rendre publique, diffuser
    warnings: publié, publiée, visible par tous
  credentials:
    verbs: >-
      changer, modifier, réinitialiser, enregistrer, créer, générer, régénérer, définir, activer, désactiver, mettre,
      ajouter
    objects: mot de passe, clé, jeton, identifiants, deux facteurs, double authentification
fillers: le, les, l, une, mon, ma, mes, votre, vos, ce, cet, cette, ces, vous
agreeing: oui, confirmer, continuer, valider, accepter, enregistrer, d accord, et
refusing: annuler, non, pas, retour, conserver, fermer
preparing: >-
  brouillon, aperçu, panier, rechercher, filtrer, se connecter, voir, suivant, aller, marquer, copier, restaurer
undoable: panier, filtre, étiquette, libellé, favori, mise en forme, sélection, modifications, recherche
removing: retirer, enlever, vider
boxes: réponse, répondre, commentaire
opening: répondre, transférer
postponing: plus tard, a été, succès
passwords: mot de passe, mdp
signing in: se connecter
